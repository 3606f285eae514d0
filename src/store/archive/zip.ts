// Reads by range from the central directory, which zip libraries do only for an archive that is in memory.
// Offsets are those of PKWARE's APPNOTE, section 4.3.
import { sliceFile, type ByteFile } from "../../bytes.ts";
import { pieces } from "../ranges.ts";
import { COMPRESSED_PIECE_BYTES, gunzip, viewOf, type Entry } from "./entry.ts";

const END_RECORD = 0x06054b50;
const ZIP64_LOCATOR = 0x07064b50;
const DIRECTORY_RECORD = 0x02014b50;
const IN_ZIP64_FIELD = 0xffffffff;
const STORED = 0;
const DEFLATED = 8;
const SYMBOLIC_LINK = 0xa;

async function findDirectory(zip: ByteFile): Promise<{ start: number; count: number }> {
  const length = Math.min(zip.size, 20 + 22 + 0xffff); // A locator, the end record and the longest comment.
  const tail = await viewOf(zip, zip.size - length, length);
  for (let at = length - 22; at >= 0; at--) {
    if (tail.getUint32(at, true) !== END_RECORD) continue;
    if (at < 20 || tail.getUint32(at - 20, true) !== ZIP64_LOCATOR) {
      return { start: tail.getUint32(at + 16, true), count: tail.getUint16(at + 10, true) };
    }
    const end = await viewOf(zip, Number(tail.getBigUint64(at - 12, true)), 56);
    return { start: Number(end.getBigUint64(48, true)), count: Number(end.getBigUint64(32, true)) };
  }
  throw new Error("its list of files is missing");
}

/** Replaces each of `values` that did not fit 32 bits by its value in the Zip64 extra field. */
function widen(values: number[], extra: DataView): number[] {
  let at = 0;
  while (at + 4 <= extra.byteLength && extra.getUint16(at, true) !== 1) at += 4 + extra.getUint16(at + 2, true);
  let taken = 0;
  return values.map((value) =>
    value === IN_ZIP64_FIELD ? Number(extra.getBigUint64(at + 4 + 8 * taken++, true)) : value,
  );
}

export async function* zipEntries(zip: ByteFile): AsyncGenerator<Entry> {
  const textAt = async (offset: number, length: number) => new TextDecoder().decode(await zip.read(offset, length));
  const { start, count } = await findDirectory(zip);
  let at = start;
  for (let index = 0; index < count; index++) {
    const record = await viewOf(zip, at, 46);
    const u16 = (offset: number) => record.getUint16(offset, true);
    const u32 = (offset: number) => record.getUint32(offset, true);
    if (u32(0) !== DIRECTORY_RECORD) throw new Error("its list of files is damaged");
    const [flags, method, nameLength, extraLength, commentLength] = [8, 10, 28, 30, 32].map(u16);
    const name = await textAt(at + 46, nameLength);
    if (flags & 1) throw new Error(`${name} is encrypted`);
    if (method !== STORED && method !== DEFLATED) throw new Error(`${name} is compressed with method ${method}`);
    const extra = await viewOf(zip, at + 46 + nameLength, extraLength);
    const [size, packedSize, headerAt] = widen([24, 20, 42].map(u32), extra);
    const header = await viewOf(zip, headerAt, 30);
    // No checksum covers a name, and a file under a damaged name would pass for absent.
    if ((await textAt(headerAt + 30, nameLength)) !== name) throw new Error("its list of files is damaged");
    const data = sliceFile(zip, headerAt + 30 + header.getUint16(26, true) + header.getUint16(28, true), packedSize);
    const kind = /[/\\]$/.test(name) ? "folder" : u32(38) >>> 28 === SYMBOLIC_LINK ? "link" : "file";
    yield { name, kind, size, body: () => gunzip(asGzip(data, method, u32(16), size)) };
    at += 46 + nameLength + extraLength + commentLength;
  }
  if ((await viewOf(zip, at, 4)).getUint32(0, true) === DIRECTORY_RECORD)
    throw new Error("its count of files is wrong");
}

/** Zip and gzip share their compression and their CRC-32, so in this frame the engine's own gunzip checks an entry. */
async function* asGzip(data: ByteFile, method: number, crc: number, size: number): AsyncGenerator<Uint8Array> {
  const storedBlock = (isLast: number, n: number) => Uint8Array.of(isLast, n, n >> 8, ~n, ~n >> 8);
  yield Uint8Array.of(0x1f, 0x8b, DEFLATED, 0, 0, 0, 0, 0, 0, 0);
  for await (const piece of pieces(data, COMPRESSED_PIECE_BYTES)) {
    if (method === STORED) yield storedBlock(0, piece.length);
    yield piece;
  }
  if (method === STORED) yield storedBlock(1, 0);
  yield Uint8Array.from([crc, size].flatMap((word) => [word, word >> 8, word >> 16, word >> 24]));
}
