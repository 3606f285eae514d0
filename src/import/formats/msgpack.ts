import { type ByteFile, checkRange, sliceFile } from "../../bytes.ts";
import { invalidModel } from "../../errors.ts";
import { checkTableSize, readWhole, viewOf } from "../files.ts";

/** Binary data stays in its file, unread. As a map key it is read as text. Only integers past 2^53 are bigints. */
export type Packed = null | boolean | number | bigint | string | ByteFile | Packed[] | PackedMap;
export type PackedMap = Map<Packed, Packed>;

const WINDOW = 2 ** 16;
const LONGEST_HEADER = 9;
const MAX_DEPTH = 32;
/** A value costs far more memory than its one byte. en_core_web_trf's vocabulary has 250,000. */
const MAX_VALUES = 2 ** 23;

export function isBinary(value: Packed | undefined): value is ByteFile {
  return typeof value === "object" && value !== null && "read" in value;
}

/** `map[key]`, or undefined if `map` is no map. */
export function field(map: Packed | undefined, key: string | number): Packed | undefined {
  return map instanceof Map ? map.get(key) : undefined;
}

type Kind = "scalar" | "string" | "binary" | "array" | "map";

/** Reads one value's header at a time from a window on the file. */
class Cursor {
  /** What the last header said: a scalar, or the length of anything else. */
  value: Packed = null;
  at = 0;
  #start = 0;
  #bytes: Uint8Array = new Uint8Array();
  #view = viewOf(this.#bytes);
  readonly #file: ByteFile;
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });

  constructor(file: ByteFile) {
    this.#file = file;
  }

  holds(length: number): boolean {
    return Math.min(this.at + length, this.#file.size) <= this.#start + this.#bytes.length;
  }

  async load(length: number): Promise<void> {
    checkTableSize(this.#file, length);
    this.#start = this.at;
    this.#bytes = await this.#file.read(this.at, Math.min(Math.max(length, WINDOW), this.#file.size - this.at));
    this.#view = viewOf(this.#bytes);
  }

  text(length: number): string {
    const from = this.#take(length);
    return this.#decoder.decode(this.#bytes.subarray(from, from + length));
  }

  header(): Kind {
    const view = this.#view;
    const tag = view.getUint8(this.#take(1));
    if (tag < 0x80) return this.#found("scalar", tag);
    if (tag < 0x90) return this.#found("map", tag & 0x0f);
    if (tag < 0xa0) return this.#found("array", tag & 0x0f);
    if (tag < 0xc0) return this.#found("string", tag & 0x1f);
    if (tag >= 0xe0) return this.#found("scalar", tag - 0x100);
    if (tag === 0xc0) return this.#found("scalar", null);
    if (tag === 0xc2 || tag === 0xc3) return this.#found("scalar", tag === 0xc3);
    if (tag >= 0xc4 && tag <= 0xc6) return this.#found("binary", this.#unsigned(1 << (tag - 0xc4)));
    if (tag === 0xca) return this.#found("scalar", view.getFloat32(this.#take(4)));
    if (tag === 0xcb) return this.#found("scalar", view.getFloat64(this.#take(8)));
    if (tag >= 0xcc && tag <= 0xce) return this.#found("scalar", this.#unsigned(1 << (tag - 0xcc)));
    if (tag === 0xcf) return this.#found("scalar", narrow(view.getBigUint64(this.#take(8))));
    if (tag >= 0xd0 && tag <= 0xd2) {
      const unusedBits = 32 - (8 << (tag - 0xd0));
      return this.#found("scalar", (this.#unsigned(1 << (tag - 0xd0)) << unusedBits) >> unusedBits);
    }
    if (tag === 0xd3) return this.#found("scalar", narrow(view.getBigInt64(this.#take(8))));
    if (tag >= 0xd9 && tag <= 0xdb) return this.#found("string", this.#unsigned(1 << (tag - 0xd9)));
    if (tag === 0xdc || tag === 0xdd) return this.#found("array", this.#unsigned(2 << (tag - 0xdc)));
    if (tag === 0xde || tag === 0xdf) return this.#found("map", this.#unsigned(2 << (tag - 0xde)));
    throw invalidModel(this.#file.name, `it is not spaCy's msgpack (tag 0x${tag.toString(16)} at ${this.at - 1})`);
  }

  #found(kind: Kind, value: Packed): Kind {
    this.value = value;
    return kind;
  }

  #unsigned(size: number): number {
    return unsignedAt(this.#view, this.#take(size), size);
  }

  #take(length: number): number {
    checkRange(this.#file, this.at, length);
    this.at += length;
    return this.at - length - this.#start;
  }
}

function narrow(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function unsignedAt(view: DataView, at: number, size: number): number {
  return size === 1 ? view.getUint8(at) : size === 2 ? view.getUint16(at) : view.getUint32(at);
}

interface Open {
  container: Packed[] | PackedMap;
  /** Items still to come, keys and values alike. */
  left: number;
  key: Packed;
}

/** Decodes a file of one msgpack value, reading only its structure. */
export async function readMsgpack(file: ByteFile): Promise<Packed> {
  const cursor = new Cursor(file);
  const root: Packed[] = [];
  const stack: Open[] = [{ container: root, left: 1, key: null }];
  for (let count = 0; stack.length > 0; count++) {
    if (count > MAX_VALUES || stack.length > MAX_DEPTH) {
      throw invalidModel(file.name, "it has more values, or deeper ones, than any spaCy file");
    }
    if (!cursor.holds(LONGEST_HEADER)) await cursor.load(LONGEST_HEADER);
    const parent = stack[stack.length - 1];
    const isKey = parent.container instanceof Map && parent.left % 2 === 0;
    const kind = cursor.header();
    const length = cursor.value as number;
    let value = cursor.value;
    if (kind !== "scalar") checkRange(file, cursor.at, length);
    if (kind === "string" || (kind === "binary" && isKey)) {
      if (!cursor.holds(length)) await cursor.load(length);
      value = cursor.text(length);
    } else if (kind === "binary") {
      value = sliceFile(file, cursor.at, length);
      cursor.at += length;
    } else if (kind !== "scalar") {
      value = kind === "map" ? new Map() : [];
      stack.push({ container: value, left: kind === "map" ? 2 * length : length, key: null });
    }
    if (isKey) parent.key = value;
    else if (parent.container instanceof Map) parent.container.set(parent.key, value);
    else parent.container.push(value);
    parent.left--;
    while (stack.at(-1)?.left === 0) stack.pop();
  }
  if (cursor.at !== file.size) throw invalidModel(file.name, "it is not spaCy's msgpack (bytes follow its value)");
  return root[0];
}

/**
 * Decodes a map from unsigned 64-bit integers to 32-bit ones, with each key as its low and high half.
 * A table of static vectors has 700,000 entries, which would take a second as a Map of bigints.
 */
export async function readIntegerMap(file: ByteFile): Promise<{ keys: Uint32Array; values: Uint32Array }> {
  const cursor = new Cursor(file);
  await cursor.load(LONGEST_HEADER);
  const refusal = () => invalidModel(file.name, "it is not a msgpack map of integers");
  if (cursor.header() !== "map") throw refusal();
  const count = cursor.value as number;
  checkRange(file, cursor.at, 2 * count);
  const view = viewOf(await readWhole(file));
  let at = cursor.at;
  let high = 0;
  const next = (): number => {
    checkRange(file, at, 1);
    const tag = view.getUint8(at++);
    high = 0;
    if (tag < 0x80) return tag;
    if (tag < 0xcc || tag > 0xcf) throw refusal();
    const size = 1 << (tag - 0xcc);
    checkRange(file, at, size);
    at += size;
    if (size < 8) return unsignedAt(view, at - size, size);
    high = view.getUint32(at - 8);
    return view.getUint32(at - 4);
  };
  const keys = new Uint32Array(2 * count);
  const values = new Uint32Array(count);
  for (let entry = 0; entry < count; entry++) {
    keys[2 * entry] = next();
    keys[2 * entry + 1] = high;
    values[entry] = next();
    if (high !== 0) throw refusal();
  }
  return { keys, values };
}
