import { readdirSync, readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { builtinModel, triples } from "./support.ts";

const ner = await builtinModel();
const folder = new URL("../../models/builtin/", import.meta.url);
const read = (url) => readFileSync(url, "utf8");

test("the files total at most 25 MB, and none is over 24 MiB", () => {
  const sizes = readdirSync(folder).map((name) => statSync(new URL(name, folder)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(25_000_000);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(24 * 2 ** 20);
});

test("the model card gives the hashes of these weights", () => {
  const { files } = JSON.parse(read(new URL("spanwise.json", folder)));
  const card = read(new URL("../README.md", folder));
  for (const name of Object.keys(files).filter((file) => file.endsWith(".bin")))
    expect(card).toContain(files[name].sha256);
});

// The recipe writes this file with PyTorch, from the same 8-bit weights.
const { types, threshold, cases } = JSON.parse(read(new URL("recipe-scores.json", import.meta.url)));

test.each(cases)("scores are within 2e-3 of the recipe's: text %#", async ({ text, entities }) => {
  const found = await ner.entities(text, { types, threshold, offsets: "codepoints" });
  expect(triples(found)).toEqual(entities.map((entity) => entity.slice(0, 3)));
  expect(found.length).toBeGreaterThan(1);
  for (const [at, { score }] of found.entries()) expect(Math.abs(score - entities[at][3])).toBeLessThan(2e-3);
});
