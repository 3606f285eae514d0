// The two MurmurHash variants (Austin Appleby, public domain) that spaCy's embeddings rest on.
import { SYMBOLS } from "./symbols.ts";

/** An unsigned 64-bit integer as two signed halves, since BigInt arithmetic allocates. Operations work in place. */
export class Uint64 {
  high: number;
  low: number;

  constructor(high: number, low: number) {
    this.high = high | 0;
    this.low = low | 0;
  }

  xor({ high, low }: Uint64): this {
    this.high ^= high;
    this.low ^= low;
    return this;
  }

  add({ high, low }: Uint64): this {
    const sum = (this.low >>> 0) + (low >>> 0);
    this.high = (this.high + high + (sum > 0xffffffff ? 1 : 0)) | 0;
    this.low = sum | 0;
    return this;
  }

  multiply({ high, low }: Uint64): this {
    // A 32-bit half times a 16-bit quarter has 48 bits, which a double holds exactly.
    const own = this.low >>> 0;
    const carry = (own * (low >>> 16) + Math.floor((own * (low & 0xffff)) / 0x10000)) / 0x10000;
    this.high = (Math.imul(this.high, low) + Math.imul(this.low, high) + Math.floor(carry)) | 0;
    this.low = Math.imul(this.low, low);
    return this;
  }

  /** `x ^= x >> bits`, for 32 bits or more. */
  fold(bits: number): this {
    this.low ^= this.high >>> (bits - 32);
    return this;
  }

  /** For 1 to 31 bits. */
  rotateLeft(bits: number): this {
    const { high, low } = this;
    this.high = (high << bits) | (low >>> (32 - bits));
    this.low = (low << bits) | (high >>> (32 - bits));
    return this;
  }
}

const SYMBOL_IDS = new Map(SYMBOLS.map((symbol, id) => [symbol, id]));
const MIX = new Uint64(0xc6a4a793, 0x5bd1e995);
const encoder = new TextEncoder();
const scratch = new Uint8Array(1024);

/** Up to four little-endian bytes, from `start` and before `end`. */
function halfAt(bytes: Uint8Array, start: number, end: number): number {
  let half = 0;
  for (let at = Math.min(start + 4, end) - 1; at >= start; at--) half = (half << 8) | bytes[at];
  return half;
}

/** spaCy's id of a string: a reserved number, or MurmurHash64A of its UTF-8 with the seed 1. */
export function stringId(text: string): Uint64 {
  const symbol = SYMBOL_IDS.get(text);
  if (symbol !== undefined) return new Uint64(0, symbol);
  const bytes = 3 * text.length <= scratch.length ? scratch : new Uint8Array(3 * text.length);
  const length = encoder.encodeInto(text, bytes).written;
  const hash = new Uint64(0, length).multiply(MIX);
  hash.low ^= 1;
  for (let at = 0; at < length; at += 8) {
    const block = new Uint64(halfAt(bytes, at + 4, length), halfAt(bytes, at, length));
    if (at + 8 <= length) block.multiply(MIX).fold(47).multiply(MIX);
    hash.xor(block).multiply(MIX);
  }
  return hash.fold(47).multiply(MIX).fold(47);
}

const KEY_MIX = [new Uint64(0x87c37b91, 0x114253d5), new Uint64(0x4cf5ad43, 0x2745937f)];
const FINAL_MIX = [new Uint64(0xff51afd7, 0xed558ccd), new Uint64(0xc4ceb9fe, 0x1a85ec53)];

function finish(hash: Uint64): Uint64 {
  return hash.fold(33).multiply(FINAL_MIX[0]).fold(33).multiply(FINAL_MIX[1]).fold(33);
}

/** MurmurHash3 x64-128 of an id's 8 bytes, as four unsigned numbers. Each picks a row of an embedding table. */
export function embeddingHashes(id: Uint64, seed: number): [number, number, number, number] {
  const second = new Uint64(0, seed ^ 8);
  const first = new Uint64(id.high, id.low).multiply(KEY_MIX[0]).rotateLeft(31).multiply(KEY_MIX[1]).xor(second);
  second.add(first.add(second));
  finish(first).add(finish(second));
  second.add(first);
  return [first.low >>> 0, first.high >>> 0, second.low >>> 0, second.high >>> 0];
}
