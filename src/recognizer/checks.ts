// What callers pass in. JavaScript callers have no compiler to catch a mistake, and a misspelt option must not be
// taken for an absent one.

import { kindOf, SpanwiseError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Input } from "../types.ts";

interface Rule {
  accepts(value: unknown): boolean;
  expected: string;
}

const oneOf = (...choices: string[]): Rule => ({
  accepts: (value) => choices.includes(value as string),
  expected: choices.map((choice) => `"${choice}"`).join(" or "),
});
/** The span head knows what these may be. */
const checkedLater: Rule = { accepts: () => true, expected: "" };

const RULES = {
  offsets: oneOf("utf16", "codepoints"),
  precision: oneOf("exact", "fast"),
  onProgress: { accepts: (value) => typeof value === "function", expected: "a function" },
  signal: {
    accepts: (value) => typeof (value as AbortSignal | null)?.addEventListener === "function",
    expected: "an AbortSignal",
  },
  threads: {
    accepts: (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= LIMITS.threads,
    expected: `a whole number from 1 to ${LIMITS.threads}`,
  },
  types: checkedLater,
  threshold: checkedLater,
  nested: checkedLater,
} satisfies Record<string, Rule>;

export type OptionName = keyof typeof RULES;

export function checkOptions(options: unknown, allowed: readonly OptionName[]): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new SpanwiseError(
      "INVALID_OPTION",
      `Options must be an object with ${allowed.join(", ")}, not ${kindOf(options)}.`,
    );
  }
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!allowed.includes(name as OptionName)) {
      throw new SpanwiseError(
        "INVALID_OPTION",
        `There is no option "${name}" here. The options are ${allowed.join(", ")}.`,
      );
    }
    const { accepts, expected } = RULES[name as OptionName];
    const found = typeof value === "string" ? JSON.stringify(value) : typeof value === "number" ? value : kindOf(value);
    if (!accepts(value)) throw new SpanwiseError("INVALID_OPTION", `${name} must be ${expected}, not ${found}.`);
  }
}

export function checkText(text: unknown, expected = "a string"): string {
  if (typeof text !== "string")
    throw new SpanwiseError("INVALID_INPUT", `The input must be ${expected}, not ${kindOf(text)}.`);
  checkLength(text.length);
  return text;
}

/** Gives a list of words back as a copy, which the caller cannot change while it is being tagged. */
export function checkInput(input: unknown): Input {
  if (!Array.isArray(input)) return checkText(input, "a string or an array of words");
  let length = -1;
  for (let at = 0; at < input.length; at++) {
    if (typeof input[at] !== "string") {
      throw new SpanwiseError(
        "INVALID_INPUT",
        `Every word must be a string, but the one at index ${at} is ${kindOf(input[at])}.`,
      );
    }
    checkLength((length += input[at].length + 1));
  }
  return [...input];
}

function checkLength(length: number): void {
  if (length > LIMITS.textLength) {
    throw new SpanwiseError(
      "LIMIT_EXCEEDED",
      `The text is longer than ${LIMITS.textLength} UTF-16 units. Split it, and pass the parts to pipe().`,
    );
  }
}

export function checkInputs(inputs: unknown): void {
  const isIterable =
    typeof inputs === "object" && inputs !== null && (Symbol.iterator in inputs || Symbol.asyncIterator in inputs);
  if (!isIterable) {
    throw new SpanwiseError(
      "INVALID_INPUT",
      `pipe() takes an iterable of texts, not ${kindOf(inputs)}. For one text, call entities().`,
    );
  }
}
