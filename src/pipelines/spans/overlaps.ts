import type { Choice } from "./candidates.ts";

const likeliestFirst = (a: Choice, b: Choice) => b.likelihood - a.likelihood || a.first - b.first || b.last - a.last;

const crosses = (a: Choice, b: Choice) => (a.first - b.first) * (a.last - b.last) > 0;

/** Spans by the words that they cover. */
class Cover {
  readonly #at = new Map<number, Choice[]>();

  add(span: Choice): void {
    for (let word = span.first; word <= span.last; word++) {
      if (!this.#at.get(word)?.push(span)) this.#at.set(word, [span]);
    }
  }

  overlaps(span: Choice, counts: (other: Choice) => boolean = () => true): boolean {
    for (let word = span.first; word <= span.last; word++) if (this.#at.get(word)?.some(counts)) return true;
    return false;
  }
}

/** Keeps the likelier of overlapping spans, while a document is still being read. */
export class OverlapResolver {
  readonly #nested: boolean;
  readonly #kept: Choice[] = [];
  readonly #pending: Choice[] = [];

  constructor(nested: boolean) {
    this.#nested = nested;
  }

  /** No span that is added later may start before the word `settled`. */
  add(choices: readonly Choice[], settled: number): void {
    for (const choice of choices) this.#pending.push(choice);
    // A loser may yet be kept inside another span, which only the whole document tells.
    if (!this.#nested) this.#settle(settled);
  }

  /** Sorted, with a span before those inside it. */
  finish(): Choice[] {
    const { kept, losers } = this.#settle(Infinity);
    for (const span of this.#nested ? losers : []) {
      if (kept.overlaps(span, (other) => crosses(span, other))) continue;
      kept.add(span);
      this.#kept.push(span);
    }
    return this.#kept.toSorted((a, b) => a.first - b.first || b.last - a.last);
  }

  /** A span waits if a later one could overlap it, or if a likelier one that overlaps it waits. */
  #settle(settled: number): { kept: Cover; losers: Choice[] } {
    const kept = new Cover();
    const waiting = new Cover();
    const losers: Choice[] = [];
    for (const span of this.#pending.splice(0).toSorted(likeliestFirst)) {
      if (kept.overlaps(span)) {
        losers.push(span);
      } else if (span.last >= settled || waiting.overlaps(span)) {
        waiting.add(span);
        this.#pending.push(span);
      } else {
        kept.add(span);
        this.#kept.push(span);
      }
    }
    return { kept, losers };
  }
}
