import { SpanwiseError } from "../errors.ts";
import type { Input } from "../types.ts";

/** Offsets are UTF-16 units, as an entity's are. */
export interface Label {
  start: number;
  end: number;
  label: string;
}

/** A text with its right answers. */
export interface Example {
  input: Input;
  /** Where one range has several labels, the most specific comes first. */
  spans: readonly Label[];
  /** The types that the text was checked for. Without them, every type of the data set. */
  types?: readonly string[];
  /** Where it stands in its file, for messages. */
  line?: number;
}

/** A label that the model has no way to give. */
export interface Misfit extends Label {
  /** The example's line or, without one, its position counted from 1. */
  line: number;
  text: string;
  reason: string;
}

export const textOf = (input: Input): string => (typeof input === "string" ? input : input.join(" "));

export function invalidLine(file: string, line: number, finding: string): SpanwiseError {
  return new SpanwiseError("INVALID_DATA", `${file}, line ${line}: ${finding}.`);
}

/** Turns ranges of words, whose `end` is exclusive, into ranges of the words joined by one space. */
export function labelsOverWords(words: readonly string[], ranges: readonly Label[]): Label[] {
  const starts = [0];
  for (const word of words) starts.push(starts.at(-1)! + word.length + 1);
  return ranges.map(({ start, end, label }) => ({ start: starts[start], end: starts[end] - 1, label }));
}
