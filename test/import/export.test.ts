// The export's key names and spellings are not fixed, so each plausible one must give the same model.
import { expect, test } from "vitest";
import { tinyExport } from "../support/tiny-export.ts";
import { json, utf8 } from "../support/tiny-formats.ts";
import { tinyTransformerParts } from "../support/tiny-spacy.ts";
import { editJson, editText, importFrom, refusalOf } from "./support.ts";

async function tablesOf(tiny) {
  const { words, encoder, transition } = await importFrom(tiny.source);
  return { words, pieces: encoder.pieces, windows: encoder.windows, actions: transition.actions };
}

const plain = await tablesOf(tinyExport());
const withConfig = (change) => editJson(tinyExport(), "spacy_config.json", change);
const withTokenizer = (change) => editJson(tinyExport(), "spacy_tokenizer.json", change);
const NAMES = { B: "BEGIN", I: "IN", L: "LAST", U: "UNIT", O: "OUT" };

test.each([
  ["a move and a label", (move, label) => ({ move, label })],
  [
    "a move's name, and null for no label",
    (move, label, index) => ({ index, action: NAMES[move], label: label || null }),
  ],
  ["spaCy's move numbers", (move, label) => ({ move: "BILUO".indexOf(move) + 1, label })],
  ["a name", (move, label, id) => ({ id, name: `${move}-${label}` })],
  ["a pair", (move, label) => [move, label]],
  ["other punctuation", (move, label) => `${NAMES[move]}:${label}`],
])("actions may be written with %s", async (_, spell) => {
  const actions = plain.actions.map((action, index) => spell(action[0], action.slice(2), index));
  expect(await tablesOf(withConfig((config) => ({ ...config, actions })))).toEqual(plain);
});

test("settings may sit in sections, in camel case, or be left to the vocabulary", async () => {
  const nested = ({ window, stride, actions }) => ({
    encoder: { windowSize: window, stride },
    ner: { actions: { ...actions } },
  });
  expect(await tablesOf(withConfig(nested))).toEqual(plain);
});

test("the tokenizer may have spaCy's own names, and lists of patterns", async () => {
  const renamed = ({ suffix, infix }) => ({
    prefixes: ["\\(", '"'],
    suffix_search: suffix,
    infix_finditer: infix,
    urlMatch: null,
    special_cases: { "doesn't": [{ ORTH: "does" }, { 65: "n't" }] },
  });
  expect(await tablesOf(withTokenizer(renamed))).toEqual(plain);
});

test.each([
  ["pairs", (pair) => pair],
  ["strings", (pair) => pair.join(" ")],
])("pieces may come from a tokenizer.json whose merges are %s", async (_, spell) => {
  const tiny = tinyExport();
  const { ids, merges } = tinyTransformerParts();
  tiny.files.delete("merges.txt");
  tiny.files.set("tokenizer.json", json({ model: { type: "BPE", vocab: ids, merges: merges.map(spell) } }));
  expect(await tablesOf(tiny)).toEqual(plain);
});

test.each(["\r\n", "\r", " \n \n"])("merges.txt may have a byte-order mark, and %j between lines", async (between) => {
  const tiny = tinyExport();
  tiny.files.set("merges.txt", utf8(["\uFEFF#version: 0.2", ...plain.pieces.merges].join(between)));
  expect(await tablesOf(tiny)).toEqual(plain);
});

function withCopy(path, of) {
  const tiny = tinyExport();
  tiny.files.set(path, tiny.files.get(of));
  return tiny;
}

test.each([
  [withConfig(({ window }) => ({ window })), /spacy_config.json.*no list of "actions"/],
  [withConfig((config) => ({ ...config, actions: ["O", "S-ORG"] })), /spacy_config.json.*action 1 /],
  [withConfig((config) => ({ ...config, actions: ["O"] })), /transition.onnx.*10 values.*actions.* is 1/],
  [withConfig((config) => ({ ...config, stride: 0 })), /spacy_config.json.*stride of 0/],
  [withTokenizer((rules) => ({ ...rules, suffix: undefined })), /spacy_tokenizer.json.*"suffix_search"/],
  [withTokenizer((rules) => ({ ...rules, exceptions: { ab: ["a"] } })), /spacy_tokenizer.json.*exception/],
  [editText(tinyExport(), "merges.txt", "Ġ the\ni n\n", ""), /merges.txt.*cut short.*Ġthe/],
  [withCopy("encoder.onnx", "precompute.onnx"), /encoder.onnx uses the inputs \(x float32\[words, 16\]\)/],
  [withCopy("transition.onnx", "encoder.onnx"), /transition.onnx uses the inputs/],
])("what cannot be understood is named (%#)", async (tiny, message) => {
  expect((await refusalOf(importFrom(tiny.source))).message).toMatch(message);
});
