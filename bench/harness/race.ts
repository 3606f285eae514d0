import { readFileSync } from "node:fs";
import type { Entrant } from "./arena.ts";
import type { Found } from "./protocol.ts";

export interface Settings {
  runtime: string;
  /** Takes every n-th document. */
  every: number;
  /** Runs only the contenders whose names match. */
  only: RegExp;
  profile: boolean;
  /** For the memory suite. */
  model?: string;
}

export interface Document extends Record<"trf" | "sm" | "md", Found[]> {
  text: string;
  tokens: unknown[];
}

export interface Finish {
  entrant: Entrant;
  milliseconds: number;
  wordsPerSecond: number;
  entities: Found[][];
}

export function readDocuments(every = 1): Document[] {
  const lines = readFileSync("../shared/spacy/ewt-dev.jsonl", "utf8").trim().split("\n");
  return lines.filter((_, at) => at % every === 0).map((line) => JSON.parse(line));
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** A different contender goes first each time. */
export function rotated<T>(items: T[], turn: number): T[] {
  return items.map((_, at) => items[(at + turn) % items.length]);
}

/** Contenders take turns on a few documents at a time, so that the machine's moods fall on all alike. */
export async function race(entrants: Entrant[], documents: Document[], wordsPerTurn: number): Promise<Finish[]> {
  const turns: string[][] = [];
  let words = 0;
  for (const { text, tokens } of documents) {
    if (words >= turns.length * wordsPerTurn) turns.push([]);
    turns[turns.length - 1].push(text);
    words += tokens.length;
  }
  const finishes = entrants.map((entrant): Finish => ({ entrant, milliseconds: 0, wordsPerSecond: 0, entities: [] }));
  // Until the engine has optimized the kernels.
  for (const entrant of entrants)
    await entrant.ask({ kind: "tag", texts: [turns[0].join(" ").slice(0, wordsPerTurn)] });
  for (const [turn, texts] of turns.entries()) {
    for (const finish of rotated(finishes, turn)) {
      const { milliseconds, entities = [] } = await finish.entrant.ask({ kind: "tag", texts });
      finish.milliseconds += milliseconds;
      finish.entities.push(...entities);
    }
  }
  return finishes.map((finish) => ({ ...finish, wordsPerSecond: (1000 * words) / finish.milliseconds }));
}

/** Strict F1, in percent. */
export function agreement(found: Found[][], expected: Found[][]): number {
  const [ours, theirs] = [found, expected].map((lists) =>
    lists.flatMap((list, at) => list.map((entity) => `${at} ${entity}`)),
  );
  const known = new Set(theirs);
  return (200 * ours.filter((entity) => known.has(entity)).length) / (ours.length + theirs.length);
}
