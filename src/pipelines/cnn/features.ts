import type { Tensor } from "../../runtime/types.ts";
import { TextCache } from "../../text/cache.ts";
import type { Word } from "../../text/types.ts";
import { wordAt } from "../../text/words.ts";
import { createReaders, typeOfAttribute } from "../ruler/attributes.ts";
import { embeddingHashes, stringId, Uint64 } from "./hashes.ts";
import { IdIndex } from "./id-index.ts";
import type { CnnFeatures, VectorKeys } from "./types.ts";

/** An attribute's embedding is the sum of this many rows. */
export const HASHES = 4;

/** Whether a word alone decides the attribute, in the same way in every language. */
export function isEmbeddable(attribute: string): boolean {
  return typeOfAttribute(attribute) !== undefined && !/^(ENT_|LIKE_|IS_CURRENCY)/.test(attribute);
}

function createVectorFinder({ ids, counts, missing }: VectorKeys): (text: string) => number {
  const index = new IdIndex(ids);
  const rows = new Int32Array(index.size);
  for (let row = 0, at = 0; row < counts.length; row++) rows.fill(row, at, (at += counts[row]));
  return (text) => rows[index.find(stringId(text))] ?? missing;
}

/** Makes the CNN's inputs: for each hash the table rows [words, columns], then any static vectors' rows [words]. */
export function createFeaturizer({ columns, norms, vectors }: CnnFeatures): (words: readonly Word[]) => Tensor[] {
  const readerOf = createReaders(norms);
  const readers = columns.map(({ attribute }) => readerOf(attribute));
  const findVector = vectors && createVectorFinder(vectors);
  const width = columns.length;

  /** [hashes, columns], then the static vector's row. */
  function rowsOf(word: Word): number[] {
    const found = Array.from({ length: HASHES * width + 1 }, () => 0);
    let firstRow = 0;
    for (const [column, { rows, seed }] of columns.entries()) {
      const value = readers[column]({ word, entity: undefined });
      const hashes = embeddingHashes(typeof value === "string" ? stringId(value) : new Uint64(0, value), seed);
      for (let hash = 0; hash < HASHES; hash++) found[hash * width + column] = firstRow + (hashes[hash] % rows);
      firstRow += rows;
    }
    found[HASHES * width] = findVector?.(word.text) ?? 0;
    return found;
  }

  const cacheFor = (spaceAfter: boolean) => new TextCache((text) => rowsOf({ ...wordAt(text, 0), spaceAfter }));
  const unspaced = cacheFor(false);
  const readsSpace = columns.some(({ attribute }) => attribute === "SPACY");
  const spaced = readsSpace ? cacheFor(true) : unspaced;

  return (words) => {
    const tables = Array.from({ length: HASHES }, () => new Int32Array(words.length * width));
    const vectorRows = new Int32Array(words.length);
    for (let at = 0; at < words.length; at++) {
      const { text, spaceAfter, norm } = words[at];
      const rows = norm ? rowsOf(words[at]) : (spaceAfter ? spaced : unspaced).get(text);
      for (let hash = 0; hash < HASHES; hash++) {
        for (let column = 0; column < width; column++) tables[hash][at * width + column] = rows[hash * width + column];
      }
      vectorRows[at] = rows[HASHES * width];
    }
    const inputs = tables.map((data): Tensor => ({ dims: [words.length, width], data }));
    return vectors ? [...inputs, { dims: [words.length], data: vectorRows }] : inputs;
  };
}
