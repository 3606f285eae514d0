import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { load } from "../../src/index.ts";
import { checkpoint, shared } from "../support/needs.ts";

export const PYTHON = checkpoint("python/bin/python");
export const EWT = shared("spacy/ewt-dev.jsonl");
export const FIXTURES = shared("spacy/fixtures.json");

export const readEwt = () =>
  readFileSync(EWT, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** The fixtures, and `tensor(name)`, which is undefined where spaCy's value was not kept. */
export function readFixtures() {
  const bytes = readFileSync(shared("spacy/fixtures.safetensors"));
  const dataStart = 8 + bytes.readUInt32LE(0);
  const header = JSON.parse(bytes.toString("utf8", 8, dataStart));
  function tensor(name) {
    const [start, end] = header[name]?.data_offsets ?? [];
    return header[name] && new Float32Array(new Uint8Array(bytes.subarray(dataStart + start, dataStart + end)).buffer);
  }
  return { ...JSON.parse(readFileSync(FIXTURES, "utf8")), tensor };
}

export function expectClose(found, wanted, tolerance, what) {
  expect(found.length, what).toBe(wanted.length);
  const worst = wanted.reduce((most, value, at) => Math.max(most, Math.abs(value - found[at])), 0);
  expect(worst, what).toBeLessThanOrEqual(tolerance);
}

/** Runs one of the scripts beside this file, with JSON in and out. */
export function python(script, args, input) {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const options = { input: JSON.stringify(input), encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  return JSON.parse(execFileSync(PYTHON, ["-B", path, ...args], options));
}

/** Each text's tokens and entities, as spaCy counts offsets. */
export async function annotate(source, texts, options = {}) {
  const ner = await load(source, options);
  const results = [];
  for await (const entities of ner.pipe(texts, { offsets: "codepoints" })) {
    const tokens = ner.tokenize(texts[results.length], { offsets: "codepoints" });
    results.push({
      tokens: tokens.map(({ start, end }) => [start, end]),
      entities: entities.map(({ start, end, label }) => [start, end, label]),
    });
  }
  ner.dispose();
  return results;
}

/** Compares text by text, so that a failure shows the first one that differs. */
export function expectSame(found, wanted, texts) {
  expect(found).toHaveLength(wanted.length);
  for (const [index, text] of texts.entries())
    expect(found[index], JSON.stringify(text.slice(0, 80))).toEqual(wanted[index]);
}

export async function expectEwt(source, key, documents = readEwt()) {
  const texts = documents.map(({ text }) => text);
  const wanted = documents.map((document) => ({ tokens: document.tokens, entities: document[key] }));
  expectSame(await annotate(source, texts), wanted, texts);
}
