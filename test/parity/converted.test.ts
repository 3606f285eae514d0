import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, test } from "vitest";
import { modelFiles } from "../../src/model/save.ts";
import { openModel } from "../../src/open.ts";
import { createFeaturizer } from "../../src/pipelines/cnn/features.ts";
import { createTokenizer } from "../../src/text/tokenizer.ts";
import { checkpoint, lacks } from "../support/needs.ts";
import { EWT, expectClose, expectEwt, FIXTURES, PYTHON, python, readEwt, readFixtures } from "./support.ts";

for (const [name, key] of [
  ["en_core_web_trf", "trf"],
  ["export", "trf"],
  ["en_core_web_sm", "sm"],
  ["en_core_web_md", "md"],
]) {
  describe.skipIf(lacks(`converting ${name}`, EWT, FIXTURES, PYTHON, checkpoint(name)))(`${name}, converted`, () => {
    let folder;
    let model;
    beforeAll(async () => {
      folder = mkdtempSync(join(tmpdir(), "spanwise-converted-"));
      model = await openModel(checkpoint(name), {});
      for await (const [file, bytes] of modelFiles(model)) writeFileSync(join(folder, file), bytes);
    });
    afterAll(() => rmSync(folder, { recursive: true }));

    test("equals spaCy", () => expectEwt(folder, key, readEwt().slice(key === "trf" ? -8 : -100)));

    // The fixtures have no tensors for md.
    if (key === "md") return;

    test("gives spaCy's tensors in onnxruntime", () => {
      const { fixtures, tolerances, tensor } = readFixtures();
      const { id, text, [key]: wanted } = fixtures.find((fixture) => fixture.id === "whitespace");
      const of = (part) => tensor(`${id}.${key}.${part}`);
      const inputs =
        key === "trf"
          ? [{ dims: [1, wanted.piece_ids.length], data: wanted.piece_ids }]
          : createFeaturizer(model.encoder.features)([...createTokenizer(model.words).blocks(text)].flat());
      const { encoded, cached, scores } = python("run_onnx.py", [folder], {
        inputs: inputs.map(({ dims, data }) => ({ dims, data: [...data] })),
        words: [...of("words")],
        contexts: wanted.contexts,
      });
      expectClose(encoded, of(key === "trf" ? "window0" : "words"), tolerances.window, "encoder");
      expectClose(cached, of("cached"), tolerances.cached, "precompute");
      expectClose(scores, of("scores"), tolerances.scores, "step");
    });
  });
}
