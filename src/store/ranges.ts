import type { ByteRange } from "../bytes.ts";

export const PIECE_BYTES = 2 ** 20;

export async function* pieces(range: ByteRange, length = PIECE_BYTES): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < range.size; at += length) yield range.read(at, Math.min(length, range.size - at));
}
