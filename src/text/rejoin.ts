// The tokenizer's second pass: exceptions that the first pass cut apart are found again, as in "Paris/St.".
import { type Exceptions, wordsOfException } from "./chunks.ts";
import type { Word } from "./types.ts";

interface Trie {
  next: Map<string, Trie>;
  isPattern: boolean;
}

export class Rejoiner {
  readonly #root: Trie = { next: new Map(), isPattern: false };
  readonly #exceptions: Exceptions;
  #longest = 0;

  constructor(exceptions: Exceptions) {
    this.#exceptions = exceptions;
  }

  /** Adds the words that the first pass would make of an exception. */
  add(pattern: readonly Word[]): void {
    let node = this.#root;
    for (const { text } of pattern) {
      if (!node.next.has(text)) node.next.set(text, { next: new Map(), isPattern: false });
      node = node.next.get(text)!;
    }
    node.isPattern = true;
    this.#longest = Math.max(this.#longest, pattern.length);
  }

  /**
   * A match stands unless it overlaps a longer one, or one as long that starts earlier. That is so whether or not
   * the other stands, so a word is settled by its near neighbours alone, and the pass can stream.
   */
  *apply(text: string, blocks: Iterable<Word[]>): Generator<Word[], void> {
    let words: Word[] = [];
    let settled = 0;
    const settle = (until: number): Word[] => {
      const output: Word[] = [];
      while (settled < until) {
        const length = this.#matchAt(words, settled);
        const last = words[settled + Math.max(length - 1, 0)];
        const exception = length > 0 && this.#exceptions.find(text, words[settled].start, last.end);
        if (exception && this.#stands(words, settled, length)) {
          output.push(...wordsOfException(exception, words[settled].start));
          output.at(-1)!.spaceAfter = last.spaceAfter;
          settled += length;
        } else output.push(words[settled++]);
      }
      return output;
    };

    for (const block of blocks) {
      // Settling waits for the next block, so that a short text comes out in one.
      const output = settle(words.length - 2 * this.#longest);
      if (output.length > 0) yield output;
      const spent = Math.max(settled - this.#longest, 0);
      words = words.slice(spent).concat(block);
      settled -= spent;
    }
    if (settled < words.length) yield settle(words.length);
  }

  #stands(words: readonly Word[], start: number, length: number): boolean {
    for (let other = Math.max(start - this.#longest + 1, 0); other < start + length; other++) {
      const rival = this.#matchAt(words, other);
      if (other + rival > start && (rival > length || (rival === length && other < start))) return false;
    }
    return true;
  }

  /** The length of the longest pattern that starts at a word, or 0. */
  #matchAt(words: readonly Word[], start: number): number {
    let length = 0;
    let node: Trie | undefined = this.#root;
    for (let at = start; at < words.length && (node = node.next.get(words[at].text)); at++) {
      if (node.isPattern) length = at + 1 - start;
    }
    return length;
  }
}
