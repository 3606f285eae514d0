import { describe, expect, test } from "vitest";
import { checkpoint, lacks } from "../support/needs.ts";
import { annotate, EWT, expectEwt, readEwt } from "./support.ts";

const folder = checkpoint("en_core_web_trf");

describe.skipIf(lacks("trf on EWT", EWT, folder))("trf on all of EWT dev", { timeout: 20 * 60_000 }, () => {
  test("equals spaCy", () => expectEwt(folder, "trf"));

  test('agrees with spaCy at F1 99.0 or more when "fast"', async () => {
    const documents = readEwt();
    const keysOf = (lists) => new Set(lists.flatMap((list, index) => list.map((entity) => `${index} ${entity}`)));
    const texts = documents.map(({ text }) => text);
    const found = keysOf((await annotate(folder, texts, { precision: "fast" })).map(({ entities }) => entities));
    const wanted = keysOf(documents.map(({ trf }) => trf));
    const f1 = (200 * [...found].filter((key) => wanted.has(key)).length) / (found.size + wanted.size);
    console.info(`"fast" agrees with spaCy at F1 ${f1.toFixed(2)}`);
    expect(f1).toBeGreaterThanOrEqual(99);
  });
});
