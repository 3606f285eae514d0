import type { Word } from "./types.ts";
import { allHave, Is } from "./unicode.ts";

export const BLOCK_WORDS = 1024;

/** Every word is made here or by `wordLike`, with the same fields, so that the code that reads them stays fast. */
export function wordAt(text: string, start: number, norm?: string): Word {
  return { text, start, end: start + text.length, spaceAfter: false, isSpace: allHave(text, Is.Space), norm };
}

export function wordLike({ text, isSpace, norm }: Word, start: number): Word {
  return { text, start, end: start + text.length, spaceAfter: false, isSpace, norm };
}

/**
 * Words that are already split, placed as if they were joined by one space. An empty string holds nothing to read
 * and gives no word, but its separator still counts in the offsets.
 */
export function* wordsOf(list: readonly string[]): Iterable<Word[]> {
  let block: Word[] = [];
  let start = 0;
  for (let index = 0; index < list.length; index++) {
    const word = wordAt(list[index], start);
    word.spaceAfter = index < list.length - 1;
    start = word.end + 1;
    if (word.text !== "") block.push(word);
    if (block.length === BLOCK_WORDS) {
      yield block;
      block = [];
    }
  }
  if (block.length > 0) yield block;
}
