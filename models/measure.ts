// Prints the model card's scores, through the TypeScript runtime and at the default threshold.
// Usage: tsx models/measure.ts SHARED [test|dev], where SHARED holds data/ and spacy/.

import { load } from "../src/index.ts";
import { evaluate, type Example } from "../src/eval/index.ts";
import { joined, readExamples, readTeacherAnswers } from "./data-sets.ts";
import { tryRareNames } from "./rare-names.ts";

const [shared, split = "test"] = process.argv.slice(2);
const ner = await load();

async function report(name: string, examples: Example[]): Promise<number> {
  const { precision, recall, f1, ci } = await evaluate(ner, examples);
  const [p, r, f, low, high] = [precision, recall, f1, ...ci].map((value) => value.toFixed(1));
  console.log(`| ${name} | ${p} | ${r} | ${f} | ${low} to ${high} |`);
  return f1;
}

async function reportMean(group: string, names: string[], read: (name: string) => Example[]): Promise<void> {
  let sum = 0;
  for (const name of names) sum += await report(name, read(name));
  console.log(`| ${group}, mean | | | ${(sum / names.length).toFixed(1)} | |`);
}

await reportMean("CrossNER", ["ai", "literature", "music", "politics", "science"], (name) =>
  readExamples(`${shared}/data/eval/crossner-${name}-${split}.jsonl.gz`),
);
const uner = readExamples(`${shared}/data/eval/uner-ewt-${split}.jsonl.gz`);
await report("UNER-EWT", uner);
await report("UNER-EWT, in 500-word documents", joined(uner, 500));
await report("agreement with en_core_web_trf", readTeacherAnswers(`${shared}/spacy/ewt-dev.jsonl`));
// The recipe chooses settings on every fourth example of these.
await reportMean("held out", ["wet-lab", "tasteset", "somesci"], (name) =>
  readExamples(`${shared}/data/train/${name}.jsonl.gz`).filter((_, at) => (at % 4 === 0) === (split === "dev")),
);

const trials = await tryRareNames(ner);
console.log(`Rare names: ${trials.filter(({ isRight }) => isRight).length} of ${trials.length} right.`);
for (const { type, found, isRight } of trials) if (!isRight) console.log(`  ${type}: ${JSON.stringify(found)}`);
