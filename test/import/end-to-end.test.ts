// From foreign files to entities, on tiny models whose answers come from an independent forward pass.
import { describe, expect, test } from "vitest";
import { startEngine } from "../../src/engine.ts";
import { load } from "../../src/index.ts";
import { modelFiles } from "../../src/model/save.ts";
import { tinyExport } from "../support/tiny-export.ts";
import { TINY_LABELS, TINY_TEXT, tinyCnn, tinyTransformer } from "../support/tiny-spacy.ts";
import { importFrom } from "./support.ts";

const TEXTS = [TINY_TEXT, "Oslo", " \n", "X number __proto__ </s> \uD83D \0 well-known!", `${TINY_TEXT} `.repeat(14)];
const triples = (entities) => entities.map(({ start, end, label }) => [start, end, label]);

async function expectVectors(tiny, texts) {
  const engine = await startEngine(await importFrom(tiny.source), { threads: 1 });
  for (const text of texts) {
    const found = [];
    for await (const { vectors } of engine.encoder.encode(engine.tokenizer.blocks(text))) found.push(...vectors);
    const wanted = tiny.vectors(text).flat();
    expect(found).toHaveLength(wanted.length);
    expect(found.reduce((worst, value, at) => Math.max(worst, Math.abs(value - wanted[at])), 0)).toBeLessThan(5e-5);
  }
  engine.dispose();
}

async function expectEntities(source, wanted) {
  const ner = await load(source, { threads: 1 });
  expect([...ner.labels].sort()).toEqual(TINY_LABELS);
  for (const [index, text] of TEXTS.entries()) expect(triples(await ner.entities(text))).toEqual(wanted[index]);
  ner.dispose();
}

describe.each([
  ["a transformer pipeline", tinyTransformer()],
  ["an export", tinyExport()],
  ["an export with a mask and batch axes", tinyExport({ hasMask: true, hasBatch: true, context: "batch" })],
  ["an export that takes the context as three numbers", tinyExport({ context: "numbers" })],
  ["a CNN pipeline", tinyCnn()],
  ["a CNN with static vectors that ner listens to", tinyCnn({ vectors: true, listener: true })],
  ["a CNN with six slots and a wide window", tinyCnn({ slots: 6, window: 2, depth: 3, columns: ["NORM", "SPACY"] })],
])("%s", (_, tiny) => {
  const wanted = TEXTS.map(tiny.entities);

  test("gives the plain forward pass's vectors", () => expectVectors(tiny, TEXTS));

  test("gives its entities", async () => {
    expect(wanted.flat().length).toBeGreaterThan(20);
    await expectEntities(tiny.source, wanted);
  });

  test("gives them after conversion", async () => {
    const files = new Map();
    for await (const [name, bytes] of modelFiles(await importFrom(tiny.source))) files.set(name, bytes.slice());
    await expectEntities((name) => files.get(name), wanted);
  });
});

test("a CNN's vectors are exact wherever a text ends relative to its runs", () => {
  const lengths = [255, 256, 257, 258, 259, 260, 512, 514, 515, 1030];
  const texts = lengths.map((length) => Array.from({ length }, (_, at) => `w${at}`).join(" "));
  return expectVectors(tinyCnn(), texts);
});

test("an export's external data is opened once", async () => {
  const tiny = tinyExport({ isExternal: true });
  const opened = [];
  await expectEntities((name) => (opened.push(name), tiny.source(name)), TEXTS.map(tiny.entities));
  expect(opened.filter((name) => name === "encoder.onnx.data")).toHaveLength(1);
});
