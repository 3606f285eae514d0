import { describe, expect, test } from "vitest";
import { joined, readExamples, readTeacherAnswers } from "../../models/data-sets.ts";
import { evaluate } from "../../src/eval/index.ts";
import { EWT } from "../parity/support.ts";
import { lacks, shared } from "../support/needs.ts";
import { builtinModel } from "./support.ts";

const UNER = shared("data/eval/uner-ewt-dev.jsonl.gz");
const ner = await builtinModel();

describe.skipIf(lacks("the built-in model's accuracy", EWT, UNER))("on development sets", { timeout: 300_000 }, () => {
  test("the 18 types agree with en_core_web_trf", async () => {
    const { head, f1 } = await evaluate(ner, readTeacherAnswers(EWT));
    expect(head).toBe("fixed");
    expect(f1).toBeGreaterThanOrEqual(80);
  });

  test("long documents score within 3 points of their sentences", async () => {
    const sentences = readExamples(UNER);
    const { f1 } = await evaluate(ner, sentences);
    expect(f1).toBeGreaterThanOrEqual(78);
    expect((await evaluate(ner, joined(sentences, 500))).f1).toBeGreaterThan(f1 - 3);
  });
});
