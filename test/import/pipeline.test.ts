import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { memoryFile } from "../../src/bytes.ts";
import { readActions } from "../../src/import/spacy/head.ts";
import { tinyExport } from "../support/tiny-export.ts";
import { json, msgpack, npy, pickledStateDict, utf8 } from "../support/tiny-formats.ts";
import { tinyCnn, tinyTransformer } from "../support/tiny-spacy.ts";
import { editText, importFrom, refusalOf } from "./support.ts";

describe("finding the pipeline", () => {
  const scratch = mkdtempSync(join(tmpdir(), "spanwise-import-"));
  afterAll(() => rmSync(scratch, { recursive: true }));

  function folderWith(pipelines, metas = []) {
    const root = mkdtempSync(join(scratch, "case-"));
    const tiny = tinyCnn();
    for (const path of pipelines) tiny.write(join(root, path));
    for (const path of tiny.files.keys()) if (path !== "meta.json") tiny.files.delete(path);
    for (const path of metas) tiny.write(join(root, path));
    return root;
  }

  test.each([
    ["itself", ".", []],
    ["an installed package", "en_tiny-1.0.0", ["."]],
    ["an unpacked wheel", "en_tiny/en_tiny-1.0.0", ["en_tiny"]],
    ["an sdist's own folder", "en_tiny/en_tiny-1.0.0", [".", "en_tiny"]],
    ["an unpacked sdist", "en_tiny-1.0.0/en_tiny/en_tiny-1.0.0", ["en_tiny-1.0.0", "en_tiny-1.0.0/en_tiny"]],
  ])("in %s", async (_, pipeline, metas) => {
    expect((await importFrom(folderWith([pipeline], metas))).name).toBe("en_tiny");
  });

  test("gives nothing for another kind of folder", async () => {
    expect(await importFrom(folderWith([], ["docs"]))).toBeUndefined();
  });

  test("does not choose between the two that `spacy train` writes", async () => {
    const { message } = await refusalOf(importFrom(folderWith(["model-best", "model-last"])));
    expect(message).toMatch(/several pipelines.*model-best.*model-last/);
  });
});

describe("bad files", () => {
  const MODELS = {
    cnn: () => tinyCnn({ vectors: true, listener: true }),
    transformer: tinyTransformer,
    export: tinyExport,
  };
  const DAMAGE = [
    ["empty", () => new Uint8Array(), /it is empty/],
    ["an HTML page", () => utf8("<!doctype html><title>App</title>"), /HTML page/],
    ["a Git LFS pointer", () => utf8("version https://git-lfs.github.com/spec/v1\noid sha256:00\n"), /Git LFS pointer/],
    ["a picture", () => Uint8Array.of(0x89, ...utf8("PNG\r\n\x1a\n"), ...Array(64).fill(7)), /./],
    ["cut short", (bytes) => bytes.subarray(0, Math.floor(bytes.length * 0.6)), /./],
  ];

  describe.each(Object.keys(MODELS))("of the %s", (kind) => {
    const { files } = MODELS[kind]();
    // A transformer reads no norms.
    const paths = [...files.keys()].filter((path) => kind === "cnn" || path !== "vocab/lookups.bin");

    test.each(DAMAGE)("are named when %s", async (_, damage, finding) => {
      for (const path of paths) {
        const source = (name) => (name === path ? damage(files.get(name)) : files.get(name));
        const { code, message } = await refusalOf(importFrom(source));
        expect([path, code]).toEqual([path, "INVALID_MODEL"]);
        expect(message).toContain(path);
        expect(message).toMatch(finding);
      }
    });

    test("are named when missing", async () => {
      for (const path of paths.filter((name) => !["config.cfg", "meta.json", "vocab/vectors.cfg"].includes(name))) {
        const { message } = await refusalOf(importFrom((name) => (name === path ? undefined : files.get(name))));
        expect(message).toContain(path);
      }
    });
  });

  test.each([
    ["ner/model", "ner/moves", /ner\/model.*not a saved spaCy model/],
    ["ner/moves", "tokenizer", /ner\/moves.*not a table of moves/],
    ["tokenizer", "ner/moves", /tokenizer.*no tokenizer setting/],
    ["transformer/model", "ner/model", /transformer\/model.*byte_bpe_encoder/],
  ])("%s is named when it is a copy of %s", async (path, other, message) => {
    const tiny = tinyTransformer();
    tiny.files.set(path, tiny.files.get(other));
    expect((await refusalOf(importFrom(tiny.source))).message).toMatch(message);
  });

  test("a head from another pipeline is refused by its shape", async () => {
    const tiny = tinyTransformer();
    tiny.files.set("ner/model", tinyCnn().files.get("ner/model"));
    expect((await refusalOf(importFrom(tiny.source))).message).toMatch(/ner\/model.*\[6, 10\] instead of \[any, 16\]/);
  });

  test("vectors from another pipeline are refused", async () => {
    const tiny = tinyCnn({ vectors: true });
    tiny.files.set("vocab/vectors", npy({ dims: [2, 5], data: Array(10).fill(0) }));
    expect((await refusalOf(importFrom(tiny.source))).message).toMatch(/key2row.*row 2 of only 2/);
  });

  test("a pickle that names a callable is refused by that name", async () => {
    const pickle = pickledStateDict({ a: { dims: [1], data: [0] } }, "posix\nsystem");
    const { message } = await refusalOf(importFrom(tinyTransformer({ pickle }).source));
    expect(message).toMatch(/transformer\/model is refused.*"posix.system"/);
  });

  test("a layer count that the weights contradict is refused", async () => {
    const tiny = editText(tinyTransformer(), "config.cfg", "num_hidden_layers = 2", "num_hidden_layers = 1");
    expect((await refusalOf(importFrom(tiny.source))).message).toMatch(/more than the 1 layers/);
  });
});

describe("what would change the entities and cannot run", () => {
  async function expectRefused(tiny, name) {
    const { code, message } = await refusalOf(importFrom(tiny.source));
    expect(message).toContain(name);
    expect(code).toBe("UNSUPPORTED_MODEL");
  }

  function withComponent(pipeline, settings) {
    const tiny = editText(tinyCnn(), "config.cfg", '["ner"]', JSON.stringify(pipeline));
    return editText(tiny, "config.cfg", "[components]\n", `[components]\n[components.extra]\n${settings}\n`);
  }

  test.each([
    [tinyCnn, "spacy.Tokenizer.v1", "spacy.ja.JapaneseTokenizer"],
    [tinyCnn, "spacy.MultiHashEmbed.v2", "spacy.CharacterEmbed.v2"],
    [tinyCnn, "spacy.MaxoutWindowEncoder.v2", "spacy.MishWindowEncoder.v2"],
    [tinyCnn, "spacy.MaxoutWindowEncoder.v2", "spacy.TorchBiLSTMEncoder.v1"],
    [tinyCnn, "spacy.Tok2Vec.v2", "spacy-transformers.TransformerListener.v1"],
    [tinyCnn, "spacy.TransitionBasedParser.v2", "my_parser.v1"],
    [tinyTransformer, "RobertaTransformer.v1", "BertTransformer.v1"],
    [tinyTransformer, "ByteBpeEncoder.v1", "SentencepieceEncoder.v1"],
    [tinyTransformer, "reduce_mean.v1", "reduce_max.v1"],
    [tinyTransformer, "LastTransformerLayerListener.v1", "ScalarWeightingListener.v1"],
    [tinyTransformer, "gelu", "relu"],
  ])("is refused by name (%#)", (make, from, to) => expectRefused(editText(make(), "config.cfg", from, to), to));

  test("beam search", () => expectRefused(editText(tinyCnn(), "config.cfg", '= "ner"', '= "beam_ner"'), "beam_ner"));
  test("a language's own NORM", () => expectRefused(editText(tinyCnn(), "config.cfg", '"en"', '"hi"'), '"hi"'));
  test("a token attribute", () => expectRefused(tinyCnn({ columns: ["NORM", "POS"] }), '"POS"'));
  test("no ner", () => expectRefused(editText(tinyCnn(), "config.cfg", "[]", '["ner"]'), 'no enabled "ner"'));

  test("a callback", () =>
    expectRefused(editText(tinyCnn(), "config.cfg", "= null", '= {"@callbacks":"tweak"}'), '"tweak"'));

  test("floret vectors", () => {
    const tiny = tinyCnn({ vectors: true });
    tiny.files.set("vocab/vectors.cfg", json({ mode: "floret" }));
    return expectRefused(tiny, "floret");
  });

  test.each([
    [["ner", "extra"], 'factory = "my_component"', "my_component"],
    [["ner", "extra"], 'factory = "ner"', "a second ner"],
    [["ner", "extra"], 'factory = "future_entity_ruler"', "future_entity_ruler"],
    [["ner", "extra"], 'factory = "span_ruler"\nannotate_ents = true', "span_ruler"],
    [["extra", "ner"], 'factory = "merge_entities"', "merge_entities"],
  ])("the pipeline %j with %j, unless that is disabled", async (pipeline, settings, name) => {
    const tiny = withComponent(pipeline, settings);
    await expectRefused(tiny, name);
    expect(
      await importFrom(editText(tiny, "config.cfg", "disabled = []", 'disabled = ["extra"]').source),
    ).toBeDefined();
  });

  test.each(["parser", "textcat", "span_ruler", "merge_entities"])(
    "does not include a %s after ner",
    async (factory) => {
      expect(await importFrom(withComponent(["ner", "extra"], `factory = "${factory}"`).source)).toBeDefined();
    },
  );
});

test("actions go by move, falling count and falling label, and added labels come last", async () => {
  const counts = { A: 2, "\uFF21": 2, "\u{1D400}": 2, Z: 1, late: -1, later: -2 };
  const moves = JSON.stringify({ 0: {}, 1: counts, 2: { later: -2, late: -1 }, 3: {}, 4: { "": 1 }, 5: { "": 1 } });
  expect(await readActions(memoryFile("moves", msgpack({ moves })))).toEqual(
    "B-\u{1D400} B-\uFF21 B-A B-Z U- O B-late I-late B-later I-later".split(" "),
  );
});
