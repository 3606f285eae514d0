import fc from "fast-check";
import { expect, test } from "vitest";
import { memoryFile } from "../../src/bytes.ts";
import { SpanwiseError } from "../../src/errors.ts";
import { readIntegerMap, readMsgpack } from "../../src/import/formats/msgpack.ts";
import { readStateDict } from "../../src/import/formats/pickle.ts";
import { readTorchWeights } from "../../src/import/formats/torch.ts";
import { tinyExport } from "../support/tiny-export.ts";
import { msgpack, pickledStateDict, torchZip } from "../support/tiny-formats.ts";
import { tinyCnn, tinyTransformer } from "../support/tiny-spacy.ts";
import { importFrom } from "./support.ts";

/** Overwrites, inserts, deletes and cuts, with a liking for the bytes that make lengths huge. */
function mutations(original) {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 0x7f, 0x80, 0xff));
  const position = fc.noBias(fc.nat(original.length - 1));
  const edit = fc.tuple(
    position,
    fc.constantFrom("set", "set", "set", "insert", "delete", "cut"),
    fc.array(byte, { minLength: 1, maxLength: 4 }),
  );
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) =>
    edits.reduce((bytes, [at, kind, values]) => {
      const rest = { set: at + values.length, insert: at, delete: at + values.length, cut: bytes.length }[kind];
      const middle = kind === "set" || kind === "insert" ? values : [];
      return new Uint8Array(Buffer.concat([bytes.subarray(0, at), Buffer.from(middle), bytes.subarray(rest)]));
    }, original),
  );
}

async function fuzz(original, read, numRuns) {
  let refused = 0;
  const memory = () => process.memoryUsage().arrayBuffers;
  const survives = async (bytes) => {
    const before = memory();
    await read(bytes).catch((error) => {
      if (!(error instanceof SpanwiseError)) throw error;
      refused++;
    });
    return memory() - before < 2 ** 24;
  };
  await fc.assert(fc.asyncProperty(mutations(original), survives), { seed: 7, numRuns, endOnFailure: true });
  expect(refused).toBeGreaterThan(numRuns / 10);
}

const TENSORS = { first: { dims: [2, 2], data: [1, 2, 3, 4] }, second: { dims: [1], data: [5] } };

test.each([
  ["pickle", readStateDict, pickledStateDict(TENSORS)],
  ["zip", readTorchWeights, torchZip(TENSORS)],
  ["msgpack", readMsgpack, msgpack({ list: [1, -200, 2n ** 60n, 0.5, null], bytes: Uint8Array.of(1), in: { a: "b" } })],
  ["integer map", readIntegerMap, msgpack(new Map([1n, 300n, 2n ** 60n].map((key) => [key, 70_000])))],
])("the %s reader answers damage with SpanwiseErrors alone", (_, read, bytes) =>
  fuzz(bytes, (damaged) => read(memoryFile("sample", damaged)), 2000),
);

const MODELS = { cnn: tinyCnn({ vectors: true }), transformer: tinyTransformer(), export: tinyExport() };

test.each([
  ...[...MODELS.cnn.files.keys()].map((path) => ["cnn", path]),
  ["transformer", "config.cfg"],
  ["transformer", "transformer/model"],
  ["export", "spacy_config.json"],
  ["export", "spacy_tokenizer.json"],
  ["export", "transition.onnx"],
])("the %s importer answers a damaged %s with SpanwiseErrors alone", (kind, path) => {
  const { files } = MODELS[kind];
  return fuzz(files.get(path), (bytes) => importFrom((name) => (name === path ? bytes : files.get(name))), 100);
});
