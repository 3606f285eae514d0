import { MinHeap } from "../../text/heap.ts";
import type { Span } from "../types.ts";
import type { Advance, Matcher, Thread } from "./matcher.ts";
import type { Stage, Tagged } from "./types.ts";

/** A queue entry is start − length × POSITIONS, so the longest match comes first and then the leftmost. */
const POSITIONS = 2 ** 27;

/** One ruler over one document. It holds words back only while a match, or an entity, is under way. */
export class RulerStage<Item extends Tagged> implements Stage<Item> {
  readonly #matcher: Matcher;
  readonly #overwrite: boolean;
  readonly #next: Stage<Item>;
  #held: Item[] = [];
  /** For each held word, the longest match that ends with it. */
  #matches: Advance["match"][] = [];
  #threads: Thread[] = [];

  constructor(matcher: Matcher, overwrite: boolean, next: Stage<Item>) {
    this.#matcher = matcher;
    this.#overwrite = overwrite;
    this.#next = next;
  }

  push(item: Item): void {
    if (this.#threads.length === 0 && (!item.entity || item.entity !== this.#held.at(-1)?.entity)) this.#release();
    const { threads, match } = this.#advance(this.#threads, this.#held.push(item) - 1);
    this.#threads = threads;
    this.#matches.push(match);
  }

  end(): void {
    this.#release();
    this.#next.end();
  }

  #advance(threads: readonly Thread[], index: number): Advance {
    const item = this.#held[index];
    if (item.entity && !this.#overwrite) return { threads: [], match: undefined };
    return this.#matcher.advance(threads, item, index);
  }

  #release(): void {
    const held = this.#held;
    if (this.#matches.some(Boolean)) {
      const chosen = this.#choose();
      const replaced = new Set(held.filter((_, index) => chosen[index]).map(({ entity }) => entity));
      for (const [index, item] of held.entries()) {
        item.entity = chosen[index] ?? (replaced.has(item.entity) ? undefined : item.entity);
      }
    }
    this.#held = [];
    this.#matches = [];
    for (const item of held) this.#next.push(item);
  }

  /**
   * Gives each held word its new entity, if any. spaCy lists every match, which can take quadratic time, and goes
   * from the longest down. This has the same outcome from one match a word: when a match is taken, those that began
   * inside it are no longer than it is, so only that many words after it need to be read again.
   */
  #choose(): (Span | undefined)[] {
    const held = this.#held;
    const matches = this.#matches;
    const chosen = held.map((): Span | undefined => undefined);
    const queue = new MinHeap();
    const offer = (last: number) => {
      const start = matches[last]?.start;
      if (start !== undefined) queue.push(start - (last + 1 - start) * POSITIONS);
    };
    held.forEach((_, last) => offer(last));

    for (let entry; (entry = queue.pop()) !== undefined;) {
      const length = Math.ceil(-entry / POSITIONS);
      const start = entry + length * POSITIONS;
      const end = start + length;
      const match = matches[end - 1];
      if (match?.start !== start || chosen[end - 1]) continue;
      chosen.fill({ start: held[start].word.start, end: held[end - 1].word.end, label: match.label }, start, end);

      let threads: Thread[] = [];
      for (let last = end; last < Math.min(end + length - 1, held.length) && !chosen[last]; last++) {
        ({ threads, match: matches[last] } = this.#advance(threads, last));
        offer(last);
      }
    }
    return chosen;
  }
}
