import { kindOf, SpanwiseError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { EntityOptions } from "../types.ts";
import { toLabel, type RedactionMap } from "./map.ts";
import { RULE_NAMES, type Rule } from "./rules/index.ts";

/** A list, or a list for each label. */
type Labelled<T> = readonly T[] | Readonly<Record<string, T | readonly T[]>>;

export interface RedactorOptions {
  /** The types to hide, in place of every kind of name that the model knows. */
  types?: readonly string[];
  /** For open types. 0.3 unless given. */
  threshold?: EntityOptions["threshold"];
  /** Words and phrases to hide wherever they stand, in any letter case. */
  terms?: Labelled<string>;
  patterns?: Labelled<RegExp>;
  /** The built-in rules to apply. All of them, unless given. */
  rules?: readonly Rule[];
  /** What `toJSON` gave, to go on with the same placeholders. */
  map?: RedactionMap;
}

const NAMES = ["types", "threshold", "terms", "patterns", "rules", "map"];

export const invalidOption = (message: string): SpanwiseError => new SpanwiseError("INVALID_OPTION", message);

/** Strict, because an option that is misspelt and ignored would let through what it was meant to hide. */
export function readOptions(options: RedactorOptions) {
  if (typeof options !== "object" || options === null)
    throw invalidOption(`The options must be an object, not ${kindOf(options)}.`);
  const stray = Object.keys(options).find((name) => !NAMES.includes(name));
  if (stray !== undefined) throw invalidOption(`A redactor has no option "${stray}". It has ${NAMES.join(", ")}.`);

  const { types, rules = RULE_NAMES } = options;
  if (types !== undefined && !(Array.isArray(types) && types.length > 0 && types.every(isPhrase))) {
    throw invalidOption('types must be a list of one or more names, such as ["person"].');
  }
  if (!Array.isArray(rules) || rules.some((rule) => !RULE_NAMES.includes(rule))) {
    throw invalidOption(`rules must be a list of any of ${RULE_NAMES.join(", ")}.`);
  }

  const terms = labelled("terms", options.terms, "TERM", isPhrase, "strings that are not blank");
  if (terms.length > LIMITS.terms || terms.some(([, term]) => term.length > LIMITS.termLength)) {
    throw new SpanwiseError(
      "LIMIT_EXCEEDED",
      `A redactor takes at most ${LIMITS.terms.toLocaleString("en")} terms, of at most ${LIMITS.termLength} characters each.`,
    );
  }
  const patterns = labelled(
    "patterns",
    options.patterns,
    "PATTERN",
    (item) => item instanceof RegExp,
    "regular expressions",
  );
  return {
    rules: [...rules] as Rule[],
    terms,
    // A copy that is global and not sticky finds every match, whatever state the caller's own is in.
    patterns: patterns.map(
      ([label, { source, flags }]) => [label, new RegExp(source, `${flags.replace(/[gy]/g, "")}g`)] as const,
    ),
  };
}

const isPhrase = (item: unknown) => typeof item === "string" && item.trim() !== "";

function labelled<T>(
  name: string,
  given: Labelled<T> | undefined,
  defaultLabel: string,
  isItem: (item: unknown) => boolean,
  expected: string,
): [label: string, item: T][] {
  if (given === undefined) return [];
  const isRecord = Object.prototype.toString.call(given) === "[object Object]";
  if (!Array.isArray(given) && !isRecord)
    throw invalidOption(`${name} must be a list, or an object of lists, not ${kindOf(given)}.`);
  return Object.entries(isRecord ? given : { [defaultLabel]: given }).flatMap(([key, items]) => {
    const label = toLabel(key);
    return [items].flat().map((item): [string, T] => {
      if (!isItem(item)) throw invalidOption(`${name} must be ${expected}, but one is ${kindOf(item)}.`);
      return [label, item as T];
    });
  });
}
