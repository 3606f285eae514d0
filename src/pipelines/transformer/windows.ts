import type { Windowing } from "../../model/types.ts";
import { casingOf } from "../../text/casing.ts";
import type { PieceEncoder, Word } from "../../text/types.ts";

export const FRAME_CASING = 0;

/** A word and how many pieces it has. The pieces that frame a document belong to no word. */
export interface Owner {
  word: Word | undefined;
  pieces: number;
}

export interface Window {
  ids: number[];
  casing: number[];
  /** How many of its first pieces no later window covers. */
  settled: number;
  /** The words that were read since the previous window. */
  owners: Owner[];
}

/** Cuts a document's pieces into windows as its words arrive. Between blocks of words it yields nothing, to pause. */
export function* windowsOf(
  blocks: Iterable<Word[]>,
  pieces: PieceEncoder,
  { size, stride, frame, bos, eos }: Windowing,
): Generator<Window | undefined> {
  let ids: number[] = [];
  let casing: number[] = [];
  let owners: Owner[] = [];
  const cut = (settled: number): Window => {
    const window = { ids: ids.slice(0, size), casing: casing.slice(0, size), settled, owners };
    [ids, casing, owners] = [ids.slice(settled), casing.slice(settled), []];
    return window;
  };
  const addFrame = (id: number): void => {
    ids.push(id);
    casing.push(FRAME_CASING);
    owners.push({ word: undefined, pieces: 1 });
  };

  let afterSpace = false;
  let isEmpty = true;
  for (const block of blocks) {
    if (isEmpty && frame === "document") addFrame(bos);
    isEmpty = false;
    for (const word of block) {
      const wordIds = pieces.encode(word, afterSpace);
      const wordCasing = casingOf(word);
      if (!word.isSpace) afterSpace = word.spaceAfter;
      owners.push({ word, pieces: wordIds.length });
      for (const id of wordIds) {
        ids.push(id);
        casing.push(wordCasing);
        if (ids.length > size) yield cut(stride);
      }
    }
    yield;
  }
  if (isEmpty) return;
  if (frame === "document") {
    addFrame(eos);
    while (ids.length > stride) yield cut(stride);
  }
  yield cut(ids.length);
}
