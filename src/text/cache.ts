const SLOT_BITS = 12;
const LONGEST_KEY = 48;

interface Entry<Value> {
  hash: number;
  key: string;
  value: Value;
}

/**
 * Remembers a function of short strings, in a fixed number of slots. A key is copied before it is used, because
 * a slice would keep the whole document that it was cut from alive.
 */
export class TextCache<Value> {
  /** In pairs. A new entry takes the second slot and moves up when it is used again, so rare words evict each other. */
  readonly #slots = Array.from({ length: 1 << SLOT_BITS }, (): Entry<Value> | undefined => undefined);
  readonly #compute: (text: string) => Value;

  constructor(compute: (text: string) => Value) {
    this.#compute = compute;
  }

  static keeps(length: number): boolean {
    return length <= LONGEST_KEY;
  }

  /** The value for `text.slice(start, end)`. */
  get(text: string, start = 0, end = text.length): Value {
    if (!TextCache.keeps(end - start)) return this.#compute(text.slice(start, end));
    let hash = 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
    const slot = (hash >>> (32 - SLOT_BITS)) & ~1;
    const first = this.#slots[slot];
    if (first?.hash === hash && spells(first.key, text, start, end)) return first.value;
    const second = this.#slots[slot + 1];
    if (second?.hash === hash && spells(second.key, text, start, end)) {
      this.#slots[slot] = second;
      this.#slots[slot + 1] = first;
      return second.value;
    }
    const units: number[] = [];
    for (let at = start; at < end; at++) units.push(text.charCodeAt(at));
    const key = String.fromCharCode(...units);
    const value = this.#compute(key);
    this.#slots[slot + 1] = { hash, key, value };
    return value;
  }
}

function spells(key: string, text: string, start: number, end: number): boolean {
  if (key.length !== end - start) return false;
  for (let at = 0; at < key.length; at++) if (key.charCodeAt(at) !== text.charCodeAt(start + at)) return false;
  return true;
}
