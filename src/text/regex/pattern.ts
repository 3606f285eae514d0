// Python's regular expressions, matched by automata. JavaScript's engines differ from Python's in meaning, and
// they backtrack: spaCy's own URL pattern is quadratic on them, and a long enough word overflows their stack.
import { Automaton, NO_MATCH } from "./automaton.ts";
import { EVERYTHING } from "./charset.ts";
import type { Subject } from "./subject.ts";
import { type Expression, parse, unsupportedPattern } from "./syntax.ts";

export interface Match {
  start: number;
  end: number;
}

export type Test = (subject: Subject) => boolean;

type Side = "start" | "end";

/** Whether the pattern matches: at the subject's start, as `re.match`, or anywhere, as `re.search`. */
export function compileTest(source: string, name: string, where: "start" | "anywhere"): Test {
  const expression = parse(source, name);
  return testOf(where === "start" ? expression : afterAnything(expression), name);
}

function testOf(expression: Expression, name: string): Test {
  const automaton = new Automaton(expression, false, "any", name);
  return (subject) => automaton.scan(subject, subject.start) !== NO_MATCH;
}

export function compileFinder(source: string, name: string): Finder {
  const expression = parse(source, name);
  // Backtracking engines have rules of their own for where such a loop stops.
  if (loopsOverNothing(expression)) throw unsupportedPattern(name, "a repeat of something that can be empty");
  return new Finder(expression, name);
}

/** Finds where a pattern matches. */
export class Finder {
  readonly #expression: Expression;
  readonly #name: string;
  readonly #forwards: Automaton;
  /** Absent if every match begins at the start. */
  readonly #backwards: Automaton | undefined;
  readonly #endsAtEnd: boolean;

  constructor(expression: Expression, name: string) {
    this.#expression = expression;
    this.#name = name;
    const startsAtStart = isAnchored(expression, "start");
    this.#forwards = new Automaton(startsAtStart ? expression : afterAnything(expression), false, "preferred", name);
    this.#backwards = startsAtStart ? undefined : new Automaton(expression, true, "longest", name);
    this.#endsAtEnd = isAnchored(expression, "end");
  }

  /**
   * For a pattern that is matched again and again on a shrinking subject. Some affix lists hold an alternative that
   * lacks its anchor, which makes each match read the whole subject. This leaves those out where they cannot occur.
   */
  forPeeling(side: Side): (whole: Subject) => Finder {
    const items = this.#expression.kind === "choice" ? this.#expression.items : [this.#expression];
    const anchored = items.filter((item) => isAnchored(item, side));
    if (anchored.length === 0 || anchored.length === items.length) return () => this;
    const loose = items.filter((item) => !isAnchored(item, side)).map(withoutConditions);
    const mayOccur = testOf(afterAnything({ kind: "choice", items: loose }), this.#name);
    const quick = new Finder({ kind: "choice", items: anchored }, this.#name);
    return (whole) => (mayOccur(whole) ? this : quick);
  }

  /** The leftmost match, as `re.search`; or the one after `previous`, as `re.finditer`. */
  find(subject: Subject, previous?: Match): Match | undefined {
    const from = previous ? previous.end : subject.start;
    const nonEmpty = previous !== undefined && previous.start === previous.end;
    if (nonEmpty && from === subject.end) return undefined;
    // A suffix is read from the end, so that peeling one does not cost the length of the word.
    const endIsKnown = this.#backwards && this.#endsAtEnd && subject.text[subject.end - 1] !== "\n";
    const end = endIsKnown ? subject.end : this.#forwards.scan(subject, from, subject.end, nonEmpty);
    if (end === NO_MATCH) return undefined;
    const start = this.#backwards ? this.#backwards.scan(subject, end, from) : from;
    return start === NO_MATCH ? undefined : { start, end };
  }
}

function afterAnything(expression: Expression): Expression {
  const body: Expression = { kind: "char", set: EVERYTHING };
  return { kind: "sequence", items: [{ kind: "repeat", body, min: 0, max: Infinity, greedy: false }, expression] };
}

function withoutConditions(expression: Expression): Expression {
  if ("items" in expression) return { ...expression, items: expression.items.map(withoutConditions) };
  if (expression.kind === "repeat") return { ...expression, body: withoutConditions(expression.body) };
  return expression.kind === "char" ? expression : { kind: "sequence", items: [] };
}

function isAnchored(expression: Expression | undefined, side: Side): boolean {
  if (expression?.kind === "anchor") return (expression.anchor === "start") === (side === "start");
  if (expression?.kind === "choice") return expression.items.every((item) => isAnchored(item, side));
  return expression?.kind === "sequence" && isAnchored(expression.items.at(side === "start" ? 0 : -1), side);
}

function canBeEmpty(expression: Expression): boolean {
  if (expression.kind === "sequence") return expression.items.every(canBeEmpty);
  if (expression.kind === "choice") return expression.items.some(canBeEmpty);
  if (expression.kind === "repeat") return expression.min === 0 || canBeEmpty(expression.body);
  return expression.kind !== "char";
}

function loopsOverNothing(expression: Expression): boolean {
  if ("items" in expression) return expression.items.some(loopsOverNothing);
  if (expression.kind !== "repeat") return false;
  return (expression.max - expression.min > 1 && canBeEmpty(expression.body)) || loopsOverNothing(expression.body);
}
