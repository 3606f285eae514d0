import type { Word } from "./types.ts";
import { has, Is } from "./unicode.ts";

const SPACE = 0;
const LOWER = 1;
const CAPITALISED = 2;
const UPPER = 3;
const MIXED = 4;
const UNCASED = 5;

/** What the pieces of a type name get, however it is written. */
export const NAME_CASING = 6;

/** What an uncased encoder is told of a word's capitals. */
export function casingOf({ text, isSpace }: Pick<Word, "text" | "isSpace">): number {
  if (isSpace) return SPACE;
  let capitals = 0;
  let hasSmall = false;
  let startsSmall = false;
  for (const char of text) {
    const code = char.codePointAt(0)!;
    if (has(code, Is.Lu)) capitals++;
    else if (has(code, Is.Ll)) {
      hasSmall = true;
      startsSmall ||= capitals === 0;
    }
  }
  if (capitals === 0) return hasSmall ? LOWER : UNCASED;
  if (capitals === 1) return startsSmall ? MIXED : CAPITALISED;
  return hasSmall ? MIXED : UPPER;
}
