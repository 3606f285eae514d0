import { invalidModel } from "../errors.ts";
import type { PieceRules } from "../text/types.ts";
import { isCount, isStrings } from "./files.ts";

/** A merge is "left right", or the two as a list. */
export function bytePairRules(
  ids: readonly [unknown, unknown][],
  merges: readonly unknown[],
  file: string,
): PieceRules {
  const vocabulary = Array.from<string>({ length: ids.length });
  for (const [piece, id] of ids) {
    if (typeof piece !== "string" || !isCount(id) || id >= ids.length || vocabulary[id] !== undefined) {
      throw invalidModel(file, "its vocabulary does not number the pieces 0, 1, 2 and so on");
    }
    vocabulary[id] = piece;
  }
  const joined = merges.map((merge, index) => {
    const pair = typeof merge === "string" ? merge.split(" ") : merge;
    if (!isStrings(pair) || pair.length !== 2) throw invalidModel(file, `merge ${index + 1} is not a pair of pieces`);
    return pair.join(" ");
  });
  return { kind: "byte-bpe", vocabulary, merges: joined };
}

export function pieceId(pieces: PieceRules, piece: unknown, file: string): number {
  const id = pieces.vocabulary.indexOf(piece as string);
  if (id < 0) throw invalidModel(file, "its vocabulary lacks the piece that starts or ends a text");
  return id;
}

/** spaCy averages at most two windows, and skips no piece. */
export function checkWindows(size: number, stride: number, file: string): void {
  if (stride > 0 && stride <= size && size <= 2 * stride) return;
  throw invalidModel(file, `windows of ${size} pieces cannot have a stride of ${stride}`);
}
