import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { load } from "../../../src/index.ts";
import { modelFiles } from "../../../src/model/save.ts";
import { openModel } from "../../../src/open.ts";
import { checkpoint, lacks } from "../../support/needs.ts";
import { ask, joined, PYTHON, sample } from "../../text/support.ts";
import { randomRulers } from "./support.ts";

const SMALL = checkpoint("en_core_web_sm");
const WORDS = "Maria Okafor joined Siemens in New York last April , the Bank of colour $ 5 \n".split(" ");
const TEXTS = [
  "Maria Okafor joined the Bank of New York last April, in colour, for $5 million. ".repeat(60),
  ...sample(joined(fc.constantFrom(...WORDS), 30, " "), 40),
];

// These cut into the parser's own entities, and one has a label that the parser lacks.
const patterns = [
  { label: "NEW", pattern: "Okafor joined" },
  { label: "GPE", pattern: "York" },
  { label: "PRODUCT", pattern: [{ NORM: "color" }] },
  { label: "ORG", pattern: [{ IS_SPACE: true }, { LOWER: "the", OP: "?" }] },
];
const RULERS = [
  [{ patterns }],
  [{ patterns, after: true }],
  [{ patterns, after: true, overwrite: true }],
  // With one label for each ruler, no two labels tie.
  ...randomRulers(WORDS, 5, 2).map((rulers) =>
    rulers.map((ruler) => ({
      ...ruler,
      patterns: ruler.patterns.map(({ pattern }) => ({ label: ruler.patterns[0].label, pattern })),
    })),
  ),
];

describe.skipIf(lacks("the comparison of rulers around a parser", PYTHON, SMALL))(
  "rulers around en_core_web_sm",
  () => {
    let root;
    let answers;
    const folderOf = (index) => join(root, String(index));

    beforeAll(() => {
      root = mkdtempSync(join(tmpdir(), "spanwise-ruler-"));
      const cases = RULERS.map((rulers, index) => ({ rulers, texts: TEXTS, folder: folderOf(index) }));
      answers = ask("pipeline_entities", { cases, model: SMALL });
    });
    afterAll(() => rmSync(root, { recursive: true, force: true }));

    async function expectSpacysEntities(source, wanted) {
      using ner = await load(source, { threads: 1 });
      for (const [at, text] of TEXTS.entries()) {
        const found = await ner.entities(text, { offsets: "codepoints" });
        expect(
          found.map(({ start, end, label }) => [start, end, label]),
          text,
        ).toEqual(wanted[at]);
      }
    }

    test.each([...RULERS.keys()])("pipeline %i", (index) => expectSpacysEntities(folderOf(index), answers[index]));

    test("a converted model keeps its rulers", async () => {
      const files = new Map();
      for await (const [name, bytes] of modelFiles(await openModel(folderOf(0), {}))) files.set(name, bytes);
      await expectSpacysEntities((name) => files.get(name), answers[0]);
    });
  },
);
