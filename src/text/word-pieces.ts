// WordPiece with BERT's uncased normaliser, as Hugging Face's tokenizers library runs it.
import { TextCache } from "./cache.ts";
import { type CharSet, contains } from "./regex/charset.ts";
import type { PieceEncoder } from "./types.ts";
import { countCodePoints, has, Is, lower } from "./unicode.ts";
import { idsByPiece, invalidPieces, NO_PIECES } from "./vocabulary.ts";

const LONGEST_PART = 100;
const LINE_BREAK = /[\n\r]/;
const ASCII_PUNCTUATION: CharSet = [0x21, 0x30, 0x3a, 0x41, 0x5b, 0x61, 0x7b, 0x7f];
// prettier-ignore
const IDEOGRAPHS: CharSet = [
  0x3400, 0x4dc0, 0x4e00, 0xa000, 0xf900, 0xfb00, 0x20000, 0x2a6e0, 0x2a700, 0x2b820, 0x2b920, 0x2ceb0, 0x2f800, 0x2fa20,
];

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
    for (const part of partsOf(text)) pieces.push(...spell(part));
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

/** Lower-cased runs without accents or control characters. A punctuation mark or ideograph stands alone. */
function* partsOf(text: string): Generator<string, void> {
  let part = "";
  for (const original of text) {
    const code = original.codePointAt(0)!;
    if (code === 0xfffd || (has(code, Is.Control) && !"\t\n\r".includes(original))) continue;
    const isIdeograph = contains(IDEOGRAPHS, code);
    for (const char of code < 0x80 || has(code, Is.Unassigned) ? original : original.normalize("NFD")) {
      const plain = char.codePointAt(0)!;
      if (has(plain, Is.Accent)) continue;
      const standsAlone = isIdeograph || has(plain, Is.Punctuation) || contains(ASCII_PUNCTUATION, plain);
      if (standsAlone || has(plain, Is.Space)) {
        if (part !== "") yield part;
        if (standsAlone) yield char;
        part = "";
      } else if (part.length <= 2 * LONGEST_PART) part += lower(char); // Past that, it is unknown whatever follows.
    }
  }
  if (part !== "") yield part;
}
