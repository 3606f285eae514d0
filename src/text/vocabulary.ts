import { invalidModel, type SpanwiseError } from "../errors.ts";

export const NO_PIECES: readonly number[] = [];

export function invalidPieces(finding: string): SpanwiseError {
  return invalidModel("The piece vocabulary", finding);
}

export function isListOfStrings(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

export function idsByPiece(vocabulary: readonly string[]): Map<string, number> {
  const ids = new Map<string, number>();
  vocabulary.forEach((piece, id) => ids.set(piece, id));
  return ids;
}
