import { kindOf, SpanwiseError } from "../errors.ts";
import type { OffsetOptions } from "../types.ts";
import { parseConll } from "./conll.ts";
import type { Example } from "./example.ts";
import { parseJsonArray, parseJsonl } from "./jsonl.ts";

export interface ParseOptions {
  /** The file's name, for messages. */
  name?: string;
  /** The unit of character offsets. spaCy, Prodigy and doccano write "codepoints", the default. */
  offsets?: OffsetOptions["offsets"];
}

/** Reads labelled texts: JSON records with token ranges, tags or character offsets, or CoNLL columns. */
export function parseExamples(text: string, { name = "The data", offsets }: ParseOptions = {}): Example[] {
  if (typeof text !== "string") {
    throw new SpanwiseError("INVALID_INPUT", `parseExamples takes a file's text, not ${kindOf(text)}.`);
  }
  if (offsets !== undefined && offsets !== "utf16" && offsets !== "codepoints") {
    throw new SpanwiseError("INVALID_OPTION", 'offsets must be "utf16" or "codepoints".');
  }
  const content = text.replace(/^\uFEFF/, "");
  const lines = content.split(/\r\n?|\n/);
  // A bracket can also be a column file's first word, but then a tag follows it.
  const isArray = /^\s*\[\s*(?:[[{]\s*["}]|\]\s*$)/.test(content);
  const isJsonl = /^\s*[[{]\s*["}]/.test(content);
  const examples = (isArray ? parseJsonArray : isJsonl ? parseJsonl : parseConll)(lines, name, offsets);
  if (examples.length === 0) throw new SpanwiseError("INVALID_DATA", `${name} holds no examples.`);
  return examples;
}
