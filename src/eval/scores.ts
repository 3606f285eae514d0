import { seededRandom } from "./random.ts";

const RESAMPLES = 1000;

export interface Counts {
  /** Entities with the right span and type. */
  correct: number;
  found: number;
  expected: number;
}

/** In percent. */
export interface Scores extends Counts {
  precision: number;
  recall: number;
  f1: number;
}

const percent = (part: number, whole: number) => (whole === 0 ? 0 : (100 * part) / whole);

export const noCounts = (): Counts => ({ correct: 0, found: 0, expected: 0 });

export function scoresOf(counts: Iterable<Counts>): Scores {
  let { correct, found, expected } = noCounts();
  for (const count of counts) {
    correct += count.correct;
    found += count.found;
    expected += count.expected;
  }
  const f1 = percent(2 * correct, found + expected);
  return { precision: percent(correct, found), recall: percent(correct, expected), f1, correct, found, expected };
}

/** The 95% percentile interval of F1, from resampling whole examples. */
export function bootstrapInterval(examples: readonly Counts[]): [low: number, high: number] {
  const random = seededRandom(1);
  const resample = () => examples.map(() => examples[Math.floor(random() * examples.length)]);
  const values = Float64Array.from({ length: RESAMPLES }, () => scoresOf(resample()).f1).toSorted();
  const tail = RESAMPLES * 0.025;
  return [values[tail], values[RESAMPLES - 1 - tail]];
}
