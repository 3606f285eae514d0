import type { Chunk } from "./chunks.ts";
import type { IsKindOf } from "./type-vectors.ts";

export interface Extent {
  /** Indices among the words that the span head reads. */
  first: number;
  last: number;
  start: number;
  end: number;
}

/** A span, with the types that passed their thresholds. */
export interface Candidate extends Extent {
  scores: { type: number; score: number }[];
}

export interface Choice extends Extent {
  type: number;
  score: number;
  /** The best score of any passing type. Overlaps go by this, so a finer type never costs a span its place. */
  likelihood: number;
}

export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit));

/** `logits` is [spans, types]. */
export function candidatesOf(chunk: Chunk, logits: ArrayLike<number>, thresholds: readonly number[]): Candidate[] {
  const count = thresholds.length;
  // Nearly every logit is far too low, and is passed over without its sigmoid.
  const lowest = Math.min(...thresholds, 0.99);
  const floor = Math.log(lowest / (1 - lowest)) - 0.01;
  const candidates: Candidate[] = [];
  let latest = -1;
  for (let at = 0; at < logits.length; at++) {
    if (logits[at] < floor) continue;
    const type = at % count;
    const score = sigmoid(logits[at]);
    if (!(score >= thresholds[type])) continue;
    const span = (at - type) / count;
    if (span !== latest) {
      const [first, last] = [chunk.first[span], chunk.last[span]];
      const [start, end] = [chunk.words[first].start, chunk.words[last].end];
      candidates.push({ first: chunk.offset + first, last: chunk.offset + last, start, end, scores: [] });
      latest = span;
    }
    candidates.at(-1)!.scores.push({ type, score });
  }
  return candidates;
}

/** Gives each span its likeliest type, or the most specific kind of that type that also passes. */
export function chooseTypes(
  candidates: readonly Candidate[],
  thresholds: readonly number[],
  isKindOf: IsKindOf,
): Choice[] {
  return candidates.flatMap(({ first, last, start, end, scores }) => {
    const passing = scores.filter(({ type, score }) => score >= thresholds[type]).toSorted((a, b) => b.score - a.score);
    if (passing.length === 0) return [];
    const chosen = passing.reduce((best, next) => (isKindOf(next.type, best.type) ? next : best));
    return { first, last, start, end, type: chosen.type, score: chosen.score, likelihood: passing[0].score };
  });
}
