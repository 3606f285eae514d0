import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { createTokenizer } from "../../src/text/tokenizer.ts";
import { lacks } from "../support/needs.ts";
import { ask, describeWords, joined, PYTHON, RULES, sample, wordsIn } from "./support.ts";

const TEXTS = [
  "a  b\n c \n",
  " \t\x1c\ufeff\xa0x",
  `("St. Anne's," she said...twice!)`,
  "Paris/St. Louis, e.g., don't (don't).",
  "Fine:) :)). ):) : ) (:):",
  "New York, New  York and (New York)",
  "#TAG_1! (#tag!) #tag!!",
  "me:pw@x.org/a-b, https://x.org/a-b/c. x.org-b",
  "US$5km, 10% 🎉🎉win🎉 a★★b camelCASE",
];

const small = createTokenizer(RULES);
const textsIn = (tokenizer, text) => wordsIn(tokenizer, text).map((word) => word.text);

test("gives the words that spaCy gave", () => {
  const recorded = JSON.parse(readFileSync(new URL("spacy-words.json", import.meta.url), "utf8"));
  expect(TEXTS.map((text) => describeWords(small, text))).toEqual(recorded);
});

test("words and their spaces spell any text, broken ones included", () => {
  const part = fc.constantFrom(..." \n\x00(:)!.'aZ😀", "\ud83d", "\ude00", "St.", "New York");
  for (const text of ["", ...sample(joined(part, 30), 2000)]) {
    const words = wordsIn(small, text);
    expect(words.map((word) => word.text + (word.spaceAfter ? " " : "")).join("")).toBe(text);
    expect(words.map(({ start, end }) => text.slice(start, end))).toEqual(words.map((word) => word.text));
    expect(words.some(({ start }) => text.codePointAt(start - 1) > 0xffff)).toBe(false);
    expect(words.map((word) => word.isSpace)).toEqual(words.map((word) => word.text.trim() === ""));
  }
});

test("an exception is rejoined wherever a block ends", () => {
  for (let before = 1015; before < 1030; before++) {
    const words = textsIn(small, `${"a ".repeat(before)}Paris/St. New York ${"a ".repeat(2000)}`);
    expect(words.slice(before, before + 5)).toEqual(["Paris", "/", "St.", "New York", "a"]);
  }
});

test.each(["word ", "!", "a-"])("blocks of %j are small and never empty", (unit) => {
  const sizes = [...small.blocks(unit.repeat(20_000))].map((block) => block.length);
  expect(Math.min(...sizes)).toBeGreaterThan(0);
  expect(Math.max(...sizes)).toBeLessThan(1200);
});

test("documents can be read in turns, and their words are the caller's own", () => {
  const texts = ["(a ".repeat(2000), "(".repeat(5000)];
  const alone = texts.map((text) => structuredClone([...small.blocks(text)]));
  const readers = texts.map((text) => small.blocks(text)[Symbol.iterator]());
  for (let turn = 0; turn < 6; turn++) {
    const block = readers[turn % 2].next().value;
    expect(block).toEqual(alone[turn % 2][turn >> 1]);
    for (const word of block) word.text = "changed";
  }
});

test("the cache keeps no document alive", () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const heapUsed = () => (collect(), process.memoryUsage().heapUsed);
  const before = heapUsed();
  for (let round = 0; round < 20; round++) {
    small
      .blocks(`a-rather-unusual-word-${round} ${"and so on ".repeat(400_000)}`)
      [Symbol.iterator]()
      .next();
  }
  expect(heapUsed() - before).toBeLessThan(20e6);
});

test("a suffix rule without its anchor does not make peeling quadratic", () => {
  const tokenizer = createTokenizer({ ...RULES, suffix: "<b>|!$" });
  expect(wordsIn(tokenizer, `a${"!".repeat(100_000)}`)).toHaveLength(100_001);
});

test("rules that cannot help being quadratic are stopped, and the tokenizer goes on working", () => {
  const tokenizer = createTokenizer({ ...RULES, tokenMatch: String.raw`\S+@` });
  expect(() => wordsIn(tokenizer, "!".repeat(100_000))).toThrow(expect.objectContaining({ code: "LIMIT_EXCEEDED" }));
  expect(textsIn(tokenizer, "(a@b)")).toEqual(["(a@b)"]);
});

test.each([
  [null, "no exceptions"],
  [{ ...RULES, prefix: 1 }, "prefix is not a pattern"],
  [{ ...RULES, infix: "(" }, "infix pattern is not a Python regular expression"],
  [{ ...RULES, exceptions: { ab: [{ text: "a" }] } }, '"ab" do not spell it'],
  [{ ...RULES, exceptions: { ab: [null] } }, '"ab" do not spell it'],
])("refuses malformed rules (%#)", (rules, finding) => {
  const message = expect.stringContaining(finding);
  expect(() => createTokenizer(rules)).toThrow(expect.objectContaining({ code: "INVALID_MODEL", message }));
});

describe.skipIf(lacks("the comparison with spaCy's tokenizer", PYTHON))("against spaCy", () => {
  const LANGUAGES = ["en", "de", "el", "fr", "hu", "id", "tr"];
  let languageRules;
  let english;
  beforeAll(() => {
    languageRules = ask("word_rules", { languages: LANGUAGES });
    english = createTokenizer(languageRules[0]);
  });

  test("the recorded words are spaCy's", async () => {
    const [answers] = ask("words", { cases: [{ rules: RULES, texts: TEXTS }] });
    const lines = answers.map((words) => JSON.stringify(words));
    await expect(`[\n${lines.join(",\n")}\n]\n`).toMatchFileSnapshot("spacy-words.json");
  });

  test("random texts get the same words in each language, and with custom rules", () => {
    const fragments = [
      ..."!?.,:;()[]<>'\"-–/@#$%&*+=_°²’…€ \n\t\xa0\x1c\ufeff\u0301abZéİßΣόЯ中😀★𝐀",
      ..."The US$ km 10 3.5 http:// www. .com 8.8.8.8 :80 's ... -- l' -t-il Saint- IV <a> #tag New York".split(" "),
      ..."    ",
    ];
    const custom = [
      RULES,
      { ...RULES, fasterHeuristics: false },
      { ...RULES, prefix: "😀|^[(!]", suffix: "ab|[)!\n]$" },
    ];
    const cases = [...languageRules, ...custom].map((rules, seed) => {
      const key = fc.constantFrom(...sample(fc.constantFrom(...Object.keys(rules.exceptions)), 500));
      const part = fc.oneof(key, { weight: 3, arbitrary: fc.constantFrom(...fragments) });
      const runs = ["!", "(", "😀", "k:", "ab.", ":)", "a@b.c-"].map((unit) => `${unit.repeat(100)}!`);
      return { rules, texts: [...sample(joined(part, 10), 1000, seed), ...sample(joined(part, 4000), 2), ...runs] };
    });
    ask("words", { cases }).forEach((answers, index) => {
      const { rules, texts } = cases[index];
      const tokenizer = createTokenizer(rules);
      texts.forEach((text, at) => expect(describeWords(tokenizer, text), JSON.stringify(text)).toEqual(answers[at]));
    });
  });

  test.each([
    { unit: "!", words: ["!"] },
    { unit: "(", words: ["("] },
    { unit: "😀", words: ["😀"] },
    { unit: "k:", words: ["k", ":"] },
  ])("100,000 of $unit are cut as a few are", ({ unit, words }) => {
    const found = textsIn(english, unit.repeat(100_000));
    expect(found).toHaveLength(100_000 * words.length);
    expect(found.every((text, index) => text === words[index % words.length])).toBe(true);
  });

  test("long words stay whole", () => {
    const address = `https://example.com/a?b=${"★".repeat(100_000)}`;
    expect(textsIn(english, address).join("")).toBe(address);
    expect(textsIn(english, `${"ab.".repeat(30_000)}!`)).toEqual(["ab.".repeat(30_000).slice(0, -1), ".", "!"]);
    const huge = `http://a-b.org/${"𝐀".repeat(3_000_000)}`;
    expect(wordsIn(english, huge).map(({ start, end }) => [start, end])).toEqual([[0, huge.length]]);
  });
});
