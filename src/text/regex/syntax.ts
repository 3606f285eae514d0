// Reads the syntax of Python's `re` module.
import { SpanwiseError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { CODE_POINTS, unitsOf } from "../unicode.ts";
import { type CharSet, EVERYTHING, type Range } from "./charset.ts";
import { category, complement, rangesOf, setOf, withOtherCases } from "./charset.ts";

/** "end" is `\Z`; "lastLineEnd" is `$`, which also holds before a final line break. */
export type Anchor = "start" | "end" | "lastLineEnd";

export type Expression =
  | { kind: "char"; set: CharSet }
  | { kind: "anchor"; anchor: Anchor }
  | { kind: "sequence" | "choice"; items: Expression[] }
  | { kind: "repeat"; body: Expression; min: number; max: number; greedy: boolean }
  | { kind: "look"; body: Expression; behind: boolean; negated: boolean };

/** `name` says whose pattern it is, as in "The tokenizer's suffix pattern". */
export function parse(source: string, name: string): Expression {
  return new Parser(source, name).whole();
}

export function unsupportedPattern(name: string, feature: string): SpanwiseError {
  return new SpanwiseError(
    "UNSUPPORTED_MODEL",
    `${name} uses ${feature}, which is not supported. Write it another way.`,
  );
}

const char = (set: CharSet): Expression => ({ kind: "char", set });
const anchor = (anchor: Anchor): Expression => ({ kind: "anchor", anchor });
const sequence = (...items: Expression[]): Expression => ({ kind: "sequence", items });
const choice = (...items: Expression[]): Expression => ({ kind: "choice", items });
const before = (set: CharSet, negated = false): Expression => ({
  kind: "look",
  body: char(set),
  behind: false,
  negated,
});
const after = (set: CharSet, negated = false): Expression => ({ kind: "look", body: char(set), behind: true, negated });

const WITHIN_LINE = complement([10, 11]);
const CONTROLS: Record<string, number | undefined> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

class Parser {
  readonly #source: string;
  readonly #name: string;
  /** Equal sets are one object, which keeps the automaton's alphabet small. */
  readonly #sets = new Map<string, CharSet>();
  #at = 0;
  #depth = 0;
  #flags = "";

  constructor(source: string, name: string) {
    this.#source = source;
    this.#name = name;
  }

  whole(): Expression {
    const expression = this.#choice();
    if (this.#at < this.#source.length) throw this.#malformed("an unbalanced parenthesis");
    return expression;
  }

  #choice(): Expression {
    const items = [this.#sequence()];
    while (this.#eat("|")) items.push(this.#sequence());
    return items.length === 1 ? items[0] : { kind: "choice", items };
  }

  #sequence(): Expression {
    const items: Expression[] = [];
    for (let repeatable = false; ;) {
      if (this.#flags.includes("x")) this.#read(/[ \t-\r]*(?:#[^\n]*[ \t-\r]*)*/y);
      const next = this.#source[this.#at];
      if (next === undefined || next === "|" || next === ")") break;
      if (next === "(" && this.#skipDirective()) continue;
      const bounds = this.#quantifier();
      if (bounds && !repeatable) throw this.#malformed("nothing to repeat");
      if (bounds && this.#eat("+")) throw unsupportedPattern(this.#name, "a possessive quantifier");
      items.push(bounds ? { kind: "repeat", body: items.pop()!, ...bounds, greedy: !this.#eat("?") } : this.#atom());
      repeatable = !bounds;
    }
    return items.length === 1 ? items[0] : { kind: "sequence", items };
  }

  /** A comment, or flags for the whole pattern. */
  #skipDirective(): boolean {
    const directive = this.#read(/\(\?(?:#[^)]*|([aimsux]+))\)/y);
    this.#flags += directive?.[1] ?? "";
    return directive !== null;
  }

  #quantifier(): { min: number; max: number } | undefined {
    if (this.#eat("*")) return { min: 0, max: Infinity };
    if (this.#eat("+")) return { min: 1, max: Infinity };
    if (this.#eat("?")) return { min: 0, max: 1 };
    const counts = this.#source[this.#at] === "{" && this.#read(/\{(?!\})(\d*)(?:,(\d*))?\}/y);
    if (!counts) return undefined;
    const [, min, max = min] = counts;
    if (max !== "" && Number(max) < Number(min)) throw this.#malformed("a repeat whose least is above its most");
    return { min: Number(min), max: max === "" ? Infinity : Number(max) };
  }

  #atom(): Expression {
    if (this.#eat("(")) return this.#group();
    if (this.#eat("[")) return char(this.#class());
    if (this.#eat(".")) return char(this.#flags.includes("s") ? EVERYTHING : WITHIN_LINE);
    if (this.#eat("^")) return this.#flags.includes("m") ? after(WITHIN_LINE, true) : anchor("start");
    if (this.#eat("$")) return this.#flags.includes("m") ? before(WITHIN_LINE, true) : anchor("lastLineEnd");
    if (this.#eat("\\A")) return anchor("start");
    if (this.#eat("\\Z")) return anchor("end");
    if (this.#eat("\\b")) return this.#wordEdge(true);
    if (this.#eat("\\B")) return this.#wordEdge(false);
    const member = this.#member(false);
    if (typeof member !== "number") return char(member);
    return char(this.#shared(`'${member}`, () => this.#inAnyCase([member, member + 1])));
  }

  #wordEdge(isEdge: boolean): Expression {
    const word = category("w", this.#flags.includes("a"));
    return choice(sequence(after(word), before(word, isEdge)), sequence(after(word, true), before(word, !isEdge)));
  }

  #group(): Expression {
    if (++this.#depth > LIMITS.patternDepth) {
      throw new SpanwiseError("LIMIT_EXCEEDED", `${this.#name} nests more than ${LIMITS.patternDepth} groups.`);
    }
    const outerFlags = this.#flags;
    const look = this.#read(/\?(<?)([=!])/y);
    const scoped = look ? null : this.#read(/\?(?:([aimsux]*)(?:-([imsx]+))?:|P<[^>]+>)/y);
    if (scoped) {
      const [, on = "", off = ""] = scoped;
      const dropped = on.includes("u") ? `${off}a` : off;
      this.#flags = [...outerFlags].filter((flag) => !dropped.includes(flag)).join("") + on;
    } else if (!look) {
      if (this.#eat("?P=")) throw unsupportedPattern(this.#name, "a backreference");
      if (this.#eat("?>")) throw unsupportedPattern(this.#name, "an atomic group");
      if (this.#eat("?(")) throw unsupportedPattern(this.#name, "a conditional group");
      if (this.#eat("?")) throw this.#malformed("an unknown kind of group");
    }
    const body = this.#choice();
    if (!this.#eat(")")) throw this.#malformed("an unclosed group");
    this.#flags = outerFlags;
    this.#depth--;
    return look ? { kind: "look", body, behind: look[1] === "<", negated: look[2] === "!" } : body;
  }

  #class(): CharSet {
    const start = this.#at;
    const negated = this.#eat("^");
    const literals: Range[] = [];
    const categories: CharSet[] = [];
    do {
      const first = this.#member(true);
      if (this.#source[this.#at] === "-" && this.#source[this.#at + 1] !== "]") {
        this.#at++;
        const last = this.#member(true);
        if (typeof first !== "number" || typeof last !== "number" || last < first) throw this.#malformed("a bad range");
        literals.push([first, last + 1]);
      } else if (typeof first === "number") literals.push([first, first + 1]);
      else categories.push(first);
    } while (!this.#eat("]"));
    return this.#shared(`[${this.#source.slice(start, this.#at)}`, () => {
      const set = setOf([this.#inAnyCase(setOf(literals)), ...categories].flatMap(rangesOf));
      return negated ? complement(set) : set;
    });
  }

  /** One character, plain or escaped, or a category such as `\d`. */
  #member(inClass: boolean): number | CharSet {
    if (!this.#eat("\\")) return this.#literal();
    const hex = this.#read(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y);
    const octal = hex ? null : this.#read(inClass ? /[0-7]{1,3}/y : /0[0-7]{0,2}|[0-7]{3}/y);
    if (hex ?? octal) {
      const code = hex ? parseInt(hex[0].slice(1), 16) : parseInt(octal![0], 8);
      if (code >= (hex ? CODE_POINTS : 256)) throw this.#malformed("an escape that is out of range");
      return code;
    }
    const letter = this.#read(/[a-zA-Z\d]/y)?.[0];
    if (letter === undefined) return this.#literal();
    if ("dDsSwW".includes(letter)) return this.#shared(letter, () => category(letter, this.#flags.includes("a")));
    if (letter === "N") throw unsupportedPattern(this.#name, "a character name (\\N)");
    if (!inClass && letter <= "9") throw unsupportedPattern(this.#name, "a backreference");
    const control = CONTROLS[letter];
    if (control === undefined) throw this.#malformed(`the unknown escape \\${letter}`);
    return control;
  }

  #literal(): number {
    const code = this.#source.codePointAt(this.#at);
    if (code === undefined) throw this.#malformed("an early end");
    this.#at += unitsOf(code);
    return code;
  }

  #inAnyCase(set: CharSet): CharSet {
    return this.#flags.includes("i") ? withOtherCases(set, this.#flags.includes("a")) : set;
  }

  #shared(spelling: string, make: () => CharSet): CharSet {
    const key = `${this.#flags} ${spelling}`;
    let set = this.#sets.get(key);
    if (!set) this.#sets.set(key, (set = make()));
    return set;
  }

  #eat(expected: string): boolean {
    const found = this.#source.startsWith(expected, this.#at);
    if (found) this.#at += expected.length;
    return found;
  }

  #read(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.#at;
    const match = sticky.exec(this.#source);
    if (match) this.#at = sticky.lastIndex;
    return match;
  }

  #malformed(finding: string): SpanwiseError {
    return new SpanwiseError(
      "INVALID_MODEL",
      `${this.#name} is not a Python regular expression: it has ${finding} at character ${this.#at}.`,
    );
  }
}
