import { afterAll } from "vitest";
import { load } from "../../src/index.ts";

export async function builtinModel(options = {}) {
  const ner = await load(undefined, { threads: 1, ...options });
  afterAll(() => ner.dispose());
  return ner;
}

export const pairs = (entities) => entities.map(({ text, label }) => [text, label]);
export const triples = (entities) => entities.map(({ start, end, label }) => [start, end, label]);
