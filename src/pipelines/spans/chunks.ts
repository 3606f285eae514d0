import type { Tensor } from "../../runtime/types.ts";
import type { Word } from "../../text/types.ts";
import type { EncodedWords } from "../types.ts";

/** New words in one chunk. It bounds the table of scores, and must not depend on the types, or scores would. */
const CHUNK_WORDS = 192;

/** Some of a document's spans, with the words that they cover. */
export interface Chunk {
  words: Word[];
  /** How many words of the document come before `words`. */
  offset: number;
  /** Each span's first and last word, in `words`. */
  first: Int32Array;
  last: Int32Array;
  /** The span graph's first three inputs. */
  inputs: Tensor[];
}

/** Lists each span of a document once, in the chunk of its last word. Whitespace and words without pieces are skipped. */
export class SpanChunker {
  readonly #width: number;
  readonly #maxWidth: number;
  /** The words that a later span may start with. */
  #words: Word[] = [];
  #vectors = new Float32Array(0);
  #offset = 0;

  constructor(width: number, maxWidth: number) {
    this.#width = width;
    this.#maxWidth = maxWidth;
  }

  *chunks(run: EncodedWords): Generator<Chunk> {
    const solid = [...run.words.keys()].filter((index) => run.encoded[index] && !run.words[index].isSpace);
    for (let at = 0; at < solid.length; at += CHUNK_WORDS) yield this.#next(run, solid.slice(at, at + CHUNK_WORDS));
  }

  #next(run: EncodedWords, added: readonly number[]): Chunk {
    const width = this.#width;
    const carried = this.#words.length;
    const words = [...this.#words, ...added.map((index) => run.words[index])];
    const vectors = new Float32Array(words.length * width);
    vectors.set(this.#vectors);
    for (const [at, index] of added.entries()) {
      vectors.set(run.vectors.subarray(index * width, (index + 1) * width), (carried + at) * width);
    }

    const firsts: number[] = [];
    const lasts: number[] = [];
    for (let last = carried; last < words.length; last++) {
      for (let first = Math.max(0, last - this.#maxWidth + 1); first <= last; first++) {
        firsts.push(first);
        lasts.push(last);
      }
    }
    const [first, last] = [Int32Array.from(firsts), Int32Array.from(lasts)];
    const ends = [first, last].map((data) => ({ dims: [data.length], data }));
    const offset = this.#offset;

    const done = Math.max(0, words.length - this.#maxWidth + 1);
    this.#words = words.slice(done);
    this.#vectors = vectors.subarray(done * width);
    this.#offset += done;
    return { words, offset, first, last, inputs: [{ dims: [words.length, width], data: vectors }, ...ends] };
  }

  /** No later span starts before this word. */
  get settled(): number {
    return this.#offset;
  }
}
