import type { ByteFile } from "../../bytes.ts";
import { streamOf } from "../ranges.ts";

export interface Entry {
  name: string;
  kind: "file" | "folder" | "link";
  size: number;
  /** Must be read to its end before the next entry is asked for. */
  body(): ReadableStream<Uint8Array>;
}

/** Small, because a piece may inflate to a thousand times its size. */
export const COMPRESSED_PIECE_BYTES = 2 ** 15;

export async function viewOf(file: ByteFile, offset: number, length: number): Promise<DataView> {
  const bytes = await file.read(offset, length);
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function gunzip(chunks: AsyncGenerator<Uint8Array>): ReadableStream<Uint8Array> {
  return streamOf(chunks).pipeThrough(new DecompressionStream("gzip") as ReadableWritablePair<Uint8Array, Uint8Array>);
}
