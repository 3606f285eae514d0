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
  const cache = new TextCache((chunk) => {
    const words: Word[] = [];
    for (const word of splitter.wordsIn(chunk, 0, chunk.length, exceptions)) words.push(word);
    return words.slice(); // Without the spare capacity.
  });

  /** Adds the words of short chunks, until the block is full or a long one comes. Gives the offset it reached. */
  function fill(block: Word[], text: string, from: number): number {
    let start = from;
    while (start < text.length && block.length < BLOCK_WORDS) {
      const end = endOfChunk(text, start);
      if (!TextCache.keeps(end - start)) break;
      const words = cache.get(text, start, end);
      for (let at = 0; at < words.length; at++) block.push(wordLike(words[at], start + words[at].start));
      start = takeSpace(block, text, end);
    }
    return start;
  }

  return function* (text) {
    let block: Word[] = [];
    for (let start = 0; (start = fill(block, text, start)) < text.length;) {
      if (block.length >= BLOCK_WORDS) {
        yield block;
        block = [];
        continue;
      }
      const end = endOfChunk(text, start);
      for (const word of splitter.wordsIn(text, start, end, exceptions)) {
        if (block.length >= BLOCK_WORDS) yield block.splice(0);
        block.push(word);
      }
      start = takeSpace(block, text, end);
    }
    if (block.length > 0) yield block;
  };
}

/** A chunk is a run of whitespace, or of anything else. */
function endOfChunk(text: string, start: number): number {
  const isSpace = has(text.charCodeAt(start), Is.Space);
  let end = start + 1;
  while (end < text.length && has(text.charCodeAt(end), Is.Space) === isSpace) end++;
  return end;
}

/** Gives a space at `at` to the block's last word, and says where the next chunk starts. */
function takeSpace(block: Word[], text: string, at: number): number {
  if (at === text.length || text.charCodeAt(at) !== SPACE) return at;
  block[block.length - 1].spaceAfter = true;
  return at + 1;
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
