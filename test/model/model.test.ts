import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { load, SpanwiseError } from "../../src/index.ts";

// Saved by format version 1, from tiny generated pipelines. Never save them again: they must go on opening as they are.
const stored = (path) => fileURLToPath(new URL(`format-1/${path}`, import.meta.url));
const expected = JSON.parse(readFileSync(stored("expected.json"), "utf8"));

test.each(["transformer", "cnn"])("a %s model of format 1 opens, and gives its entities", async (kind) => {
  using ner = await load(stored(kind), { threads: 1 });
  const found = await ner.entities(expected.text);
  expect(found.map(({ start, end, label }) => [start, end, label])).toEqual(expected[kind]);
});

function loadChanged(change) {
  const files = new Map(
    readdirSync(stored("transformer")).map((name) => [name, readFileSync(stored(`transformer/${name}`))]),
  );
  const manifest = JSON.parse(files.get("spanwise.json").toString());
  const replace = (name, text) => {
    files.set(name, Buffer.from(text));
    manifest.files[name] = { size: files.get(name).length, sha256: createHash("sha256").update(text).digest("hex") };
  };
  files.delete("spanwise.json");
  change({ manifest, files, replace });
  return load((name) => files.get(name) ?? (name === "spanwise.json" ? Buffer.from(JSON.stringify(manifest)) : null), {
    threads: 1,
  });
}

test.each([
  ["a newer format", ({ manifest }) => (manifest.version = 2), /format version 2.*Upgrade/],
  ["another program's manifest", ({ manifest }) => delete manifest.format, /not a spanwise manifest/],
  [
    "a manifest that is not JSON",
    ({ files }) => files.set("spanwise.json", Buffer.from('{"format')),
    /spanwise\.json.*not JSON/,
  ],
  ["a web page for a manifest", ({ files }) => files.set("spanwise.json", Buffer.from("<!doctype html>")), /HTML/],
  ["an unlisted file", ({ manifest }) => (manifest.words = "other.json"), /"words"/],
  ["no head", ({ manifest }) => delete manifest.transition, /"transition"/],
  [
    "a head of another encoder",
    ({ manifest }) => (manifest.transition.encoder = "0".repeat(64)),
    /head belongs to the encoder 0{64}/,
  ],
  [
    "other weights under the same head",
    ({ replace }) => replace("encoder-1.bin", "other"),
    /head belongs to the encoder/,
  ],
  ["a missing file", ({ files }) => files.delete("encoder-1.bin"), /encoder-1\.bin/],
  ["a changed byte", ({ files }) => files.get("encoder-1.bin")[99]++, /encoder-1\.bin/],
  ["a stride past the window", ({ manifest }) => (manifest.encoder.windows.stride = 9999), /stride/],
])("refuses %s", async (_, change, message) => {
  await expect(loadChanged(change)).rejects.toThrow(message);
});

const pathsOf = (value, path = []) => [
  ...(path.length > 0 ? [path] : []),
  ...Object.keys(typeof value === "object" && value ? value : {})
    .slice(0, 8)
    .flatMap((key) => pathsOf(value[key], [...path, key])),
];

test.each(["spanwise.json", "words.json", "pieces.json"])(
  "a wrong kind of value anywhere in %s works or is a SpanwiseError",
  async (name) => {
    const original = readFileSync(stored(`transformer/${name}`), "utf8");
    let refused = 0;
    for (const path of pathsOf({ root: JSON.parse(original) })) {
      for (const wrong of [null, -1, "x", [], {}]) {
        const holder = { root: JSON.parse(original) };
        path.slice(0, -1).reduce((parent, key) => parent[key], holder)[path.at(-1)] = wrong;
        const text = JSON.stringify(holder.root);
        try {
          using ner = await loadChanged(({ files, replace }) =>
            name === "spanwise.json" ? files.set(name, Buffer.from(text)) : replace(name, text),
          );
          await ner.entities(expected.text);
        } catch (error) {
          if (!(error instanceof SpanwiseError))
            throw new Error(`${path.join(".")} = ${JSON.stringify(wrong)}`, { cause: error });
          refused++;
        }
      }
    }
    expect(refused).toBeGreaterThan(20);
  },
);
