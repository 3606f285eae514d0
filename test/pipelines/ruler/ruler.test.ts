import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compileRulers } from "../../../src/pipelines/ruler/ruler.ts";
import { createTokenizer } from "../../../src/text/tokenizer.ts";
import { wordsOf } from "../../../src/text/words.ts";
import { lacks } from "../../support/needs.ts";
import { ask, joined, PYTHON, RULES, sample } from "../../text/support.ts";
import { importRuler, randomRulers, rulerPipeline } from "./support.ts";

const one = (...pattern) => ({ patterns: [{ label: "X", pattern }] });
const phrases = (label, ...texts) => texts.map((pattern) => ({ label, pattern }));

const TEXTS = [
  "Harbor Tools Inc. and harbor tools sold 12 red, red vans in New York.",
  "Ask Dr. Ada Lind-Berg (ada@example.org) for part AB-1234 by the 3rd.",
  "🎉 Saint Anne met St. Anne and Sant Ane; don't pay twenty € or $1,200.50!",
];

const RECORDED = Object.entries({
  "the longest phrase wins": [{ patterns: phrases("ORG", "Harbor", "Harbor Tools", "Tools Inc. and", "Lind-Berg") }],
  "phrases by LOWER": [{ patterns: phrases("ORG", "HARBOR TOOLS"), attribute: "LOWER" }],
  "phrases by NORM": [{ patterns: phrases("X", "St. Anne", "$", "do not"), attribute: "NORM" }],
  "phrases by SHAPE": [{ patterns: phrases("PART", "XY-9999", "99"), attribute: "SHAPE" }],
  "an id is not part of the label": [{ patterns: [{ label: "ORG", pattern: "Harbor", id: "harbor" }] }],
  "one or more": [one({ IS_TITLE: true, OP: "+" })],
  "optional and counted": [
    one({ LIKE_NUM: true }, { TEXT: { IN: ["red", ","] }, OP: "{,3}" }, { LOWER: "vans", OP: "?" }),
  ],
  "negation takes a word": [one({ lower: "anne" }, { TEXT: "met", OP: "!" })],
  "regular expressions": [one({ TEXT: { REGEX: String.raw`^[A-Z]{2}-\d+$` } }), one({ LIKE_EMAIL: true })],
  "fuzzy words": [one({ LOWER: { FUZZY1: "saint" } }, { TEXT: { FUZZY: { IN: ["Anne"] } } })],
  comparisons: [one({ LENGTH: { ">": 4, "<=": 5 }, IS_ALPHA: true }), one({ IS_CURRENCY: true })],
  "a later ruler gives way": [
    { patterns: phrases("A", "Tools") },
    { patterns: phrases("B", "Harbor Tools", "Harbor") },
  ],
  "or overwrites whole entities": [
    { patterns: phrases("A", "Harbor Tools Inc.", "Ada") },
    { patterns: phrases("B", "Tools"), overwrite: true },
  ],
  "and sees earlier labels": [
    { patterns: phrases("A", "Ada") },
    { ...one({ ENT_TYPE: "A" }, { IS_TITLE: true }), overwrite: true },
  ],
});

test.each(RECORDED)("as spaCy answered: %s", async (name, rulers) => {
  const answers = JSON.parse(readFileSync(new URL("spacy-entities.json", import.meta.url), "utf8"));
  expect(answers[name].flat()).not.toEqual([]);
  expect(TEXTS.map(await rulerPipeline(rulers))).toEqual(answers[name]);
});

test("of two labels for the same words, the first listed wins", async () => {
  const tag = await rulerPipeline([{ patterns: [...phrases("B", "Anne"), ...phrases("A", "Anne")] }]);
  expect(tag("Anne")).toEqual([[0, 4, "B"]]);
});

test("long runs of overlapping matches are settled without listing them all", async () => {
  const text = "A ".repeat(100_000);
  expect((await rulerPipeline([one({ IS_TITLE: true, OP: "+" })]))(text)).toEqual([[0, 199_999, "X"]]);
  expect((await rulerPipeline([one({ IS_TITLE: true, OP: "{2}" })]))(text)).toHaveLength(50_000);
});

test("words are held only while a match is under way", async () => {
  const [ruler] = compileRulers([await importRuler({ patterns: phrases("X", "a b c") })]);
  const passed = [];
  const stage = ruler.stage({ push: ({ word }) => passed.push(word.text), end() {} });
  const [words] = wordsOf(["x", "a", "b", "x", "y"]);
  const counts = words.map((word) => (stage.push({ word, entity: undefined }), passed.length));
  expect(counts).toEqual([0, 1, 1, 1, 4]);
});

test.each([
  [one({ POS: "NOUN" }), {}, "line 1, uses the pattern attribute POS"],
  [one({ lemma: { IN: ["be"] } }), {}, "attribute LEMMA"],
  [one({ IS_STOP: true }), {}, "attribute IS_STOP"],
  [one({ IS_SENT_START: true }), {}, "attribute IS_SENT_START"],
  [one({ _: { mine: true } }), {}, "a custom attribute"],
  [one({ LIKE_NUM: true }), { language: "fr" }, 'LIKE_NUM of the language "fr"'],
  [one({ LIKE_URL: true }), {}, "LIKE_URL with a custom url_match"],
  [one({ LENGTH: "3" }), {}, 'the value "3" for LENGTH'],
  [one({ TEXT: { ">": "a" } }), {}, "the predicate > on TEXT"],
  [one({ TEXT: { REGEX: String.raw`(a)\1` } }), {}, "a backreference"],
  [one({ TEXT: { FUZZY: "a" } }), { settings: { matcher_fuzzy_compare: { "@misc": "mine.v1" } } }, "mine.v1"],
  [{ patterns: [], attribute: "LEMMA" }, {}, "attribute LEMMA"],
])("refuses by name (%#)", async (ruler, options, finding) => {
  const loading = importRuler(ruler, options).then((imported) => compileRulers([imported]));
  await expect(loading).rejects.toMatchObject({ code: "UNSUPPORTED_MODEL", message: expect.stringContaining(finding) });
});

test.each([
  [{ patterns: [{ pattern: "a" }] }, "INVALID_MODEL"],
  [{ patterns: [{ label: "X", pattern: 1 }] }, "INVALID_MODEL"],
  [one(null), "INVALID_MODEL"],
  [one({ OP: "++" }), "INVALID_MODEL"],
  [one({ OP: "{1,99999999}" }), "LIMIT_EXCEEDED"],
])("refuses a malformed pattern (%#)", (ruler, code) => expect(importRuler(ruler)).rejects.toMatchObject({ code }));

test("refuses a damaged stored ruler", async () => {
  const sound = await importRuler(one({ LOWER: "a" }));
  const word = (change) => ({ patterns: [{ label: "X", words: [{ ...sound.patterns[0].words[0], ...change }] }] });
  const changes = [
    { position: "" },
    { phrases: [null] },
    { phraseAttribute: "NORM" },
    { phraseAttribute: "constructor" },
  ];
  for (const change of [...changes, word({ max: 1e9 }), word({ conditions: [{}] })]) {
    expect(() => compileRulers([{ ...sound, ...change }])).toThrow(expect.objectContaining({ code: "INVALID_MODEL" }));
  }
});

describe.skipIf(lacks("the comparison with spaCy's entity ruler", PYTHON))("against spaCy", () => {
  async function compare(cases, rules) {
    const answers = ask("ruled_entities", { cases, rules });
    const tokenizer = createTokenizer(rules);
    for (const [index, { rulers, texts }] of cases.entries()) {
      const tag = await rulerPipeline(rulers, rules, tokenizer);
      const found = texts.map((text, at) => [text, answers[index][at] && tag(text)]);
      expect(found, JSON.stringify(rulers)).toEqual(texts.map((text, at) => [text, answers[index][at]]));
    }
    return answers;
  }

  test("the recorded answers are spaCy's", async () => {
    const answers = ask("ruled_entities", {
      cases: RECORDED.map(([, rulers]) => ({ rulers, texts: TEXTS })),
      rules: RULES,
    });
    const lines = RECORDED.map(([name], index) => `"${name}": ${JSON.stringify(answers[index])}`);
    await expect(`{\n${lines.join(",\n")}\n}\n`).toMatchFileSnapshot("spacy-entities.json");
  });

  test("random rulers, one after another", async () => {
    const words = ["a", "A", "b", "Bb", "St.", "!", "\n"];
    const texts = sample(joined(fc.constantFrom(...words), 25, " "), 12);
    const cases = randomRulers(words, 400, 1).map((rulers) => ({ rulers, texts }));
    const answers = await compare(cases, RULES);
    expect(answers.flat().filter((spans) => spans?.length > 0).length).toBeGreaterThan(3000);
  });

  test("every attribute and predicate, on awkward words", async () => {
    const parts = [
      ..."aAzéÉǅßΣª1٣²½Ⅳ.,/-+±~$€(]<«’`_@:😀𝐀中\n",
      ..."one Twelfth billion th st '' www. http:// .com .de .qq x.org/ :80 me@x.org 8.8.8.8 abcdefghijklmno".split(
        " ",
      ),
    ];
    const texts = sample(joined(joined(fc.constantFrom(...parts), 3), 60, " "), 40);
    const flags = "ALPHA ASCII DIGIT LOWER UPPER TITLE SPACE PUNCT CURRENCY BRACKET QUOTE LEFT_PUNCT RIGHT_PUNCT";
    const tokens = [
      ...flags.split(" ").map((flag) => ({ [`IS_${flag}`]: true })),
      ...["NUM", "URL", "EMAIL"].flatMap((kind) => [true, false].map((flag) => ({ [`LIKE_${kind}`]: flag }))),
      ...["==", "!=", "<", "<=", ">", ">="].map((comparison) => ({ LENGTH: { [comparison]: 2 } })),
      ...["IN", "NOT_IN", "IS_SUBSET", "INTERSECTS"].map((test) => ({ SHAPE: { [test]: ["x", "Xd", "d"] } })),
      ...["FUZZY", "FUZZY3", "FUZZY5"].map((test) => ({ LOWER: { [test]: "abcdefghijklmst" } })),
      { LOWER: { IS_SUPERSET: ["a"] } },
      { NORM: { IN: ["$", "'", "é"] } },
      { PREFIX: "😀" },
      { SUFFIX: { REGEX: String.raw`^\W\w` } },
      { TEXT: { REGEX: { NOT_IN: ["a", String.raw`\d`] } } },
      { TEXT: { FUZZY: { NOT_IN: ["one", "😀😀😀"] } } },
    ];
    const [english] = ask("word_rules", { languages: ["en"] });
    const cases = tokens.map((token) => ({ rulers: [one(token)], texts }));
    for (const rules of [english, { ...english, prefix: null, suffix: null, infix: null }]) {
      const answers = await compare(cases, rules);
      expect(tokens.filter((_, index) => answers[index].flat().length === 0)).toEqual([]);
    }
  });
});
