import { LIMITS } from "../../limits.ts";
import { tooLong, type Piece } from "../files.ts";

/** Whole lines, each with its line end. */
export async function* wholeLines(name: string, pieces: AsyncIterable<Piece>): AsyncGenerator<Piece> {
  let open: Piece | undefined;
  for await (const piece of pieces) {
    if (open && open.line !== piece.line) {
      yield open;
      open = undefined;
    }
    open = open ? { ...piece, text: open.text + piece.text } : piece;
    if (open.text.length > LIMITS.rowLength) throw tooLong(`${name}, line ${open.line}`, LIMITS.rowLength);
    // A line that ends in a carriage return waits, as a line feed may follow.
    if (piece.text.endsWith("\n")) {
      yield open;
      open = undefined;
    }
  }
  if (open) yield open;
}

export const withoutLineEnd = (text: string): string =>
  text.slice(0, text.endsWith("\r\n") ? -2 : /[\r\n]/.test(text.slice(-1)) ? -1 : undefined);

/** A stream from which what was taken can be put back. */
export class Rewindable<T> implements AsyncIterable<T> {
  readonly #source: AsyncIterator<T>;
  /** Next item last. */
  readonly #returned: T[] = [];

  constructor(source: AsyncIterable<T>) {
    this.#source = source[Symbol.asyncIterator]();
  }

  async take(): Promise<T | undefined> {
    return this.#returned.pop() ?? (await this.#source.next()).value;
  }

  putBack(items: readonly T[]): void {
    for (const item of items.toReversed()) this.#returned.push(item);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T> {
    try {
      for (let item; (item = await this.take());) yield item;
    } finally {
      await this.#source.return?.();
    }
  }
}
