import type { Uint64 } from "./hashes.ts";
import type { PackedIds } from "./types.ts";

/** From each id's low and high half. */
export function packIds(halves: Uint32Array): PackedIds {
  const bytes = new Uint8Array(halves.buffer, halves.byteOffset, halves.byteLength);
  const CHUNK = 3 * 4096; // A multiple of 3, so that the parts join without padding.
  const parts: string[] = [];
  for (let at = 0; at < bytes.length; at += CHUNK) {
    parts.push(btoa(Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + CHUNK))));
  }
  return parts.join("");
}

/** Finds an id's position in a list of up to millions, in a few flat arrays. */
export class IdIndex {
  readonly size: number;
  readonly #halves: Int32Array;
  /** For each bucket its last position, and for each position the one before it in its bucket; -1 for none. */
  readonly #last: Int32Array;
  readonly #previous: Int32Array;

  constructor(ids: PackedIds) {
    const binary = atob(ids);
    this.size = binary.length >>> 3;
    this.#halves = new Int32Array(2 * this.size);
    const bytes = new Uint8Array(this.#halves.buffer);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);

    this.#last = new Int32Array(1 << (32 - Math.clz32(this.size >>> 2))).fill(-1);
    this.#previous = new Int32Array(this.size);
    for (let position = 0; position < this.size; position++) {
      const bucket = this.#bucket(this.#halves[2 * position]);
      this.#previous[position] = this.#last[bucket];
      this.#last[bucket] = position;
    }
  }

  /** -1 if the id is not listed. */
  find({ high, low }: Uint64): number {
    let position = this.#last[this.#bucket(low)];
    while (position >= 0 && (this.#halves[2 * position] !== low || this.#halves[2 * position + 1] !== high)) {
      position = this.#previous[position];
    }
    return position;
  }

  /** Ids are hashes already. */
  #bucket(low: number): number {
    return low & (this.#last.length - 1);
  }
}
