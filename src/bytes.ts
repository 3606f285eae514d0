import { invalidModel } from "./errors.ts";

/** Bytes that are read by range, so that a 500 MB checkpoint never has to sit in memory. */
export interface ByteRange {
  readonly size: number;
  /** Exactly `length` bytes. They may be unaligned or shared with other readers: do not write to them. */
  read(offset: number, length: number): Promise<Uint8Array>;
}

export interface ByteFile extends ByteRange {
  /** The path or URL that messages show. */
  readonly name: string;
}

export function memoryFile(name: string, bytes: Uint8Array): ByteFile {
  return {
    name,
    size: bytes.length,
    async read(offset, length) {
      checkRange(this, offset, length);
      return bytes.subarray(offset, offset + length);
    },
  };
}

export function checkRange(file: ByteFile, offset: number, length: number): void {
  const whole = Number.isSafeInteger(offset) && Number.isSafeInteger(length) && offset >= 0 && length >= 0;
  if (!whole || offset + length > file.size) {
    throw invalidModel(file.name, `it is truncated or damaged (${length} bytes wanted at ${offset} of ${file.size})`);
  }
}

export function sliceFile(file: ByteFile, start: number, size: number): ByteFile {
  checkRange(file, start, size);
  return {
    name: file.name,
    size,
    async read(offset, length) {
      checkRange(this, offset, length);
      return file.read(start + offset, length);
    },
  };
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const joined = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

/** The ranges end to end, still unread. */
export function joinRanges(ranges: readonly ByteRange[]): ByteRange {
  return {
    size: ranges.reduce((size, range) => size + range.size, 0),
    async read(offset, length) {
      const parts: Uint8Array[] = [];
      let start = 0;
      for (const range of ranges) {
        const from = Math.max(offset - start, 0);
        const to = Math.min(offset + length - start, range.size);
        if (from < to) parts.push(await range.read(from, to - from));
        start += range.size;
      }
      return parts.length === 1 ? parts[0] : concatBytes(parts);
    },
  };
}

/** Throws if the file is one of the things that commonly stand where a model file should. */
export async function refuseImpostor(file: ByteFile): Promise<void> {
  if (file.size === 0) throw invalidModel(file.name, "it is empty");
  const head = new TextDecoder().decode(await file.read(0, Math.min(file.size, 256)));
  if (/^\s*<(!doctype html|html|head|body|title|!--)/i.test(head)) {
    throw invalidModel(file.name, "it is an HTML page, not a model file");
  }
  if (head.startsWith("version https://git-lfs")) {
    throw invalidModel(file.name, "it is a Git LFS pointer, not the file itself (`git lfs pull` fetches that)");
  }
}
