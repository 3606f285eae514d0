import { readFileSync } from "node:fs";
import type { Recognizer } from "../src/index.ts";

export interface Trial {
  type: string;
  found: string[];
  isRight: boolean;
  /** What the type finds in a text that has nothing of its kind. */
  stray: string[];
}

const UNRELATED = "Nobody could explain why the proposal had been withdrawn so quietly.";

/** Tries each line of rare-names.tsv: a type name that training never used, and a sentence with answers in brackets. */
export async function tryRareNames(ner: Recognizer): Promise<Trial[]> {
  const lines = readFileSync(new URL("rare-names.tsv", import.meta.url), "utf8")
    .trim()
    .split("\n");
  const find = async (text: string, type: string) =>
    (await ner.entities(text, { types: [type] })).map((entity) => entity.text);
  return Promise.all(
    lines.map(async (line) => {
      const [type, marked] = line.split("\t");
      const answers = [...marked.matchAll(/\[(.+?)\]/g)].map(([, answer]) => answer);
      const found = await find(marked.replace(/[[\]]/g, ""), type);
      return { type, found, isRight: found.join("|") === answers.join("|"), stray: await find(UNRELATED, type) };
    }),
  );
}
