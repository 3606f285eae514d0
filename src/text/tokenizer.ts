import { invalidModel } from "../errors.ts";
import { TextCache } from "./cache.ts";
import { ChunkSplitter, Exceptions } from "./chunks.ts";
import { Rejoiner } from "./rejoin.ts";
import type { Tokenizer, Word, WordRules } from "./types.ts";
import { has, Is } from "./unicode.ts";
import { BLOCK_WORDS, wordLike } from "./words.ts";

const SPACE = 0x20;

/** spaCy's tokenizer, run from a model's own rules. */
export function createTokenizer(rules: WordRules): Tokenizer {
  checkRules(rules);
  const splitter = new ChunkSplitter(rules);
  const exceptions = new Exceptions(rules.exceptions);
  const rejoiner = new Rejoiner(exceptions);
  const withoutExceptions = firstPass(splitter, new Exceptions({}));
  for (const key of Object.keys(rules.exceptions)) {
    if (!rules.fasterHeuristics || key.includes(" ") || splitter.hasAffix(key)) {
      rejoiner.add([...withoutExceptions(key)].flat());
    }
  }
  const withExceptions = firstPass(splitter, exceptions);
  return { blocks: (text) => rejoiner.apply(text, withExceptions(text)) };
}

function firstPass(splitter: ChunkSplitter, exceptions: Exceptions): (text: string) => Generator<Word[], void> {
  const cache = new TextCache((chunk) => [...splitter.split(chunk, 0, chunk.length, exceptions)]);
  return function* (text) {
    let block: Word[] = [];
    for (let start = 0; start < text.length;) {
      const isSpace = has(text.charCodeAt(start), Is.Space);
      let end = start + 1;
      while (end < text.length && has(text.charCodeAt(end), Is.Space) === isSpace) end++;

      if (TextCache.keeps(end - start)) {
        for (const word of cache.get(text, start, end)) block.push(wordLike(word, start + word.start));
      } else {
        for (const word of splitter.split(text, start, end, exceptions)) {
          if (block.length >= BLOCK_WORDS) yield block.splice(0);
          block.push(word);
        }
      }

      if (end < text.length && text.charCodeAt(end) === SPACE) {
        block[block.length - 1].spaceAfter = true;
        end++;
      }
      if (block.length >= BLOCK_WORDS) {
        yield block;
        block = [];
      }
      start = end;
    }
    if (block.length > 0) yield block;
  };
}

function checkRules(rules: WordRules): void {
  const invalid = (finding: string) => invalidModel("The tokenizer's rules", finding);
  if (typeof rules?.exceptions !== "object" || rules.exceptions === null) throw invalid("they list no exceptions");
  if (typeof rules.fasterHeuristics !== "boolean") throw invalid("fasterHeuristics is neither true nor false");
  for (const field of ["prefix", "suffix", "infix", "tokenMatch", "urlMatch"] as const) {
    if (rules[field] !== null && typeof rules[field] !== "string") throw invalid(`${field} is not a pattern or null`);
  }
  for (const [key, words] of Object.entries(rules.exceptions)) {
    const isSound =
      Array.isArray(words) &&
      words.every((word) => typeof word?.text === "string" && word.text && typeof (word.norm ?? "") === "string") &&
      words.map((word) => word.text).join("") === key;
    if (!isSound || key === "") throw invalid(`the words of the exception ${JSON.stringify(key)} do not spell it`);
  }
}
