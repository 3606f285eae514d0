import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TextCache } from "../../src/text/cache.ts";
import { casingOf } from "../../src/text/casing.ts";
import { toCodePoints } from "../../src/text/offsets.ts";
import { Is, lower, rangesWith } from "../../src/text/unicode.ts";
import { setOf } from "../../src/text/regex/charset.ts";
import { wordsOf } from "../../src/text/words.ts";
import { lacks, shared } from "../support/needs.ts";
import { joined, sample } from "./support.ts";

test("split words are placed as if joined by spaces, and empty ones are passed over", () => {
  expect([...wordsOf(["New York", "", "\n", "😀"])].flat()).toEqual([
    { text: "New York", start: 0, end: 8, spaceAfter: true, isSpace: false },
    { text: "\n", start: 10, end: 11, spaceAfter: true, isSpace: true },
    { text: "😀", start: 12, end: 14, spaceAfter: false, isSpace: false },
  ]);
  expect([...wordsOf([]), ...wordsOf([""])]).toEqual([]);
  expect([...wordsOf(Array(2048).fill("a"))].map((block) => block.length)).toEqual([1024, 1024]);
});

test("offsets map to code points", () => {
  for (const text of ["plain", ...sample(joined(fc.constantFrom("a", "😀", "😀", "\ud83d", "\ude00"), 200), 100)]) {
    const offsets = [0];
    for (const char of text) offsets.push(offsets.at(-1) + char.length);
    expect(offsets.map(toCodePoints(text))).toEqual([...offsets.keys()]);
  }
});

test.each([
  [0, ["\n"]],
  [1, ["paris", "é-1"]],
  [2, ["Paris", "I", "3M", "'Élan", "𝐀b"]],
  [3, ["NATO", "U.S."]],
  [4, ["iPhone", "McDonald"]],
  [5, ["42", "中", "Ⅳ", "ǅ"]],
])("casing %i", (casing, texts) => {
  for (const text of texts) expect(casingOf({ text, isSpace: text === "\n" }), text).toBe(casing);
});

test("lower-casing is Python 3.11's", () => expect(lower("İ ΟΔΟΣ \uA7CB")).toBe("i̇ οδος \uA7CB"));

test("the cache computes a text once, and never confuses two", () => {
  let calls = 0;
  const cache = new TextCache((text) => (calls++, `<${text}>`));
  expect([cache.get("ab"), cache.get("cabd", 1, 3), calls]).toEqual(["<ab>", "<ab>", 1]);
  const texts = Array.from({ length: 20_000 }, (_, index) => String(index));
  expect(texts.filter((text) => cache.get(text) !== `<${text}>`)).toEqual([]);
});

test.skipIf(lacks("the check of the Unicode table", shared("spacy/constants.json")))("the table is Python's", () => {
  const { unicode } = JSON.parse(readFileSync(shared("spacy/constants.json"), "utf8"));
  const names = {
    space: "Space",
    alpha: "Letter",
    upper: "Upper",
    digit: "Digit",
    re_word: "Word",
    re_digit: "Decimal",
  };
  for (const [theirs, ours] of Object.entries(names)) {
    expect(setOf(rangesWith(Is[ours]))).toEqual(unicode[theirs].flatMap(([first, last]) => [first, last + 1]));
  }
});
