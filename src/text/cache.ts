const SLOT_BITS = 12;
const LONGEST_KEY = 48;

/**
 * Remembers a function of short strings, in a fixed number of slots. A key is copied before it is used, because
 * a slice would keep the whole document that it was cut from alive.
 */
export class TextCache<Value> {
  readonly #keys = Array.from({ length: 1 << SLOT_BITS }, (): string | undefined => undefined);
  readonly #values = Array.from({ length: 1 << SLOT_BITS }, (): Value | undefined => undefined);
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
    const slot = hash >>> (32 - SLOT_BITS);
    const known = this.#keys[slot];
    if (known !== undefined && known.length === end - start && occursAt(known, text, start)) {
      return this.#values[slot] as Value;
    }
    let key = "";
    for (let at = start; at < end; at++) key += String.fromCharCode(text.charCodeAt(at));
    const value = this.#compute(key);
    this.#keys[slot] = key;
    this.#values[slot] = value;
    return value;
  }
}

function occursAt(key: string, text: string, start: number): boolean {
  for (let at = 0; at < key.length; at++) if (key.charCodeAt(at) !== text.charCodeAt(start + at)) return false;
  return true;
}
