import { createBytePairEncoder } from "./byte-pairs.ts";
import type { PieceEncoder, PieceRules } from "./types.ts";
import { invalidPieces, isListOfStrings } from "./vocabulary.ts";
import { createWordPieceEncoder } from "./word-pieces.ts";

export function createPieceEncoder(rules: PieceRules): PieceEncoder {
  if (!isListOfStrings(rules?.vocabulary)) throw invalidPieces("it is not a list of strings");
  if (rules.kind === "byte-bpe") return createBytePairEncoder(rules.vocabulary, rules.merges);
  if (rules.kind === "wordpiece") return createWordPieceEncoder(rules.vocabulary, rules.unknown, rules.lineBreak);
  throw invalidPieces('its kind is neither "byte-bpe" nor "wordpiece"');
}
