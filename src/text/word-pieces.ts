import { partsOf } from "./bert-normalizer.ts";
import { TextCache } from "./cache.ts";
import type { PieceEncoder } from "./types.ts";
import { countCodePoints } from "./unicode.ts";
import { idsByPiece, invalidPieces, NO_PIECES } from "./vocabulary.ts";

/** In code points. */
const LONGEST_PART = 100;
const LINE_BREAK = /[\n\r]/;

export function createWordPieceEncoder(
  vocabulary: readonly string[],
  unknown: number,
  lineBreak: number,
): PieceEncoder {
  for (const [name, id] of Object.entries({ unknown, lineBreak })) {
    if (!Number.isInteger(id) || id < 0 || id >= vocabulary.length) throw invalidPieces(`${name} is not a piece's id`);
  }
  const ids = idsByPiece(vocabulary);
  const longest = vocabulary.reduce((most, piece) => Math.max(most, piece.length), 0);

  /** The longest piece each time; a part that cannot be spelled is unknown as a whole. */
  function spell(part: string): number[] {
    if (countCodePoints(part) > LONGEST_PART) return [unknown];
    const pieces: number[] = [];
    for (let start = 0, end; start < part.length; start = end) {
      let id;
      for (end = Math.min(part.length, start + longest); end > start; end--) {
        if ((id = ids.get((start > 0 ? "##" : "") + part.slice(start, end))) !== undefined) break;
      }
      if (id === undefined) return [unknown];
      pieces.push(id);
    }
    return pieces;
  }

  const cache = new TextCache((text) => {
    const pieces: number[] = [];
    for (const part of partsOf(text, 2 * LONGEST_PART)) pieces.push(...spell(part));
    return pieces.slice(); // Without the spare capacity.
  });
  const lineBreakPieces = [lineBreak];
  return {
    encode({ text, isSpace }) {
      if (!isSpace) return cache.get(text);
      return LINE_BREAK.test(text) ? lineBreakPieces : NO_PIECES;
    },
  };
}
