import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { toCodePoints } from "../../src/text/offsets.ts";
import { checkpoint } from "../support/needs.ts";

export const PYTHON = checkpoint("python/bin/python");

/** Runs a function of oracle.py. */
export function ask(task, question) {
  const script = fileURLToPath(new URL("oracle.py", import.meta.url));
  const options = { input: JSON.stringify(question), maxBuffer: 2 ** 28, encoding: "utf8" } as const;
  return JSON.parse(execFileSync(PYTHON, ["-B", "-X", "utf8", "-W", "ignore", script, task], options));
}

export const sample = (arbitrary, numRuns, seed = 1) => fc.sample(arbitrary, { numRuns, seed });

export const joined = (parts, maxLength, separator = "") =>
  fc.array(parts, { minLength: 1, maxLength, size: "max" }).map((list) => list.join(separator));

export const wordsIn = (tokenizer, text) => [...tokenizer.blocks(text)].flat();

/** As the oracle's `words` gives them. */
export function describeWords(tokenizer, text) {
  const offset = toCodePoints(text);
  return wordsIn(tokenizer, text).map((word) => [word.text, offset(word.start), word.spaceAfter, word.norm ?? ""]);
}

const whole = (...texts) => Object.fromEntries(texts.map((text) => [text, [{ text }]]));

/** A small tokenizer that has every kind of rule. */
export const RULES = {
  prefix: String.raw`^[("'$:!★]|^\.\.+|^US\$|^[\U0001F300-\U0001FAFF]`,
  suffix: String.raw`[)"',:!?★]$|\.\.+$|'s$|(?<=\d)(?:km|%)$|(?<=[a-z\d)])\.$|[\U0001F300-\U0001FAFF]$`,
  infix: String.raw`\.\.+|★|(?<=[^\W\d])[-/:](?=[^\W\d])|(?<=[a-z])(?=[A-Z]{2})`,
  tokenMatch: String.raw`(?i)#tag\w*!$`,
  urlMatch: String.raw`^(?:\w+://)?(?:\S+(?::\S*)?@)?(?:\w{1,63}\.)+[a-z]{2,}(?:/\S*)?$`,
  fasterHeuristics: true,
  exceptions: {
    ...whole(":)", ":))", "):", "(:", "e.g.", "New York"),
    "St.": [{ text: "St.", norm: "Saint" }],
    "don't": [{ text: "do" }, { text: "n't", norm: "not" }],
  },
};
