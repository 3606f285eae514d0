import { checkRange, type ByteFile, type ByteRange } from "../bytes.ts";
import { messageOf, SpanwiseError } from "../errors.ts";

export const PIECE_BYTES = 2 ** 20;

export async function* pieces(range: ByteRange, length = PIECE_BYTES): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < range.size; at += length) yield range.read(at, Math.min(length, range.size - at));
}

export function blobFile(name: string, blob: Blob): ByteFile {
  return {
    name,
    size: blob.size,
    async read(offset, length) {
      checkRange(this, offset, length);
      try {
        return new Uint8Array(await blob.slice(offset, offset + length).arrayBuffer());
      } catch (cause) {
        throw new SpanwiseError("FILE_ERROR", `Cannot read ${name}: ${messageOf(cause)}`, { cause });
      }
    },
  };
}

/** The same bytes under the name that the user knows them by. */
export function renamed(name: string, file: ByteRange): ByteFile {
  return {
    name,
    size: file.size,
    async read(offset, length) {
      checkRange(this, offset, length);
      return file.read(offset, length);
    },
  };
}

/** A stream's chunks. Leaving the loop early cancels it. Safari's streams are not iterable themselves. */
export async function* chunksOf<T>(stream: ReadableStream<T>): AsyncGenerator<T> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.cancel().catch(() => {}); // A stream that failed rejects this with the error that is being thrown.
  }
}

export function streamOf<T>(chunks: AsyncGenerator<T>): ReadableStream<T> {
  return new ReadableStream({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
  });
}
