import { expect, test } from "vitest";
import { evaluate, parseExamples } from "../../src/eval/index.ts";
import { bootstrapInterval } from "../../src/eval/scores.ts";
import { builtinModel } from "../models/support.ts";

const ner = await builtinModel();
const label = (start, end, name) => ({ start, end, label: name });
const answering = (entities) => ({
  labels: [],
  openTypes: true,
  entities: async () => entities,
  tokenize: ner.tokenize,
});

test("an entity counts only with the right start, end and type", async () => {
  const spans = [label(0, 1, "x"), label(2, 5, "x"), label(6, 7, "__proto__"), label(8, 9, "constructor")];
  const model = answering([label(0, 1, "x"), label(2, 3, "x"), label(6, 7, "constructor")]);
  const result = await evaluate(model, [{ input: "a b c d e", spans }]);
  expect(result).toMatchObject({ precision: 100 / 3, recall: 25, f1: 200 / 7, head: "open" });
  expect(Object.entries(result.perType).map(([type, { f1, found, expected }]) => [type, f1, found, expected])).toEqual([
    ["__proto__", 0, 0, 1],
    ["constructor", 0, 1, 1],
    ["x", 50, 2, 2],
  ]);
});

test("a range with several labels wants its first", async () => {
  const examples = [{ input: "Ada", spans: [label(0, 3, "writer"), label(0, 3, "person")] }];
  expect((await evaluate(answering([label(0, 3, "writer")]), examples)).f1).toBe(100);
  expect((await evaluate(answering([label(0, 3, "person")]), examples)).f1).toBe(0);
});

test("the interval is seeded, and as wide as a binomial's", () => {
  const examples = Array.from({ length: 400 }, (_, at) => ({ correct: at % 2, found: 1, expected: 1 }));
  const [low, high] = bootstrapInterval(examples);
  // 50 ± 1.96 * 2.5
  expect([low, high]).toEqual([expect.closeTo(45.1, 0), expect.closeTo(54.9, 0)]);
  expect(bootstrapInterval(examples)).toEqual([low, high]);
});

test("a label that cuts a word is reported with its line, and counts as missed", async () => {
  const examples = parseExamples('\n{"text": "We met in Rome.", "label": [[10, 13, "city"]]}');
  expect(await evaluate(ner, examples)).toMatchObject({
    expected: 1,
    correct: 0,
    misfits: [{ line: 2, text: "Rom", reason: 'it cuts the word "Rome"' }],
  });
});

const INPUT = "Tim Cook visited Paris on Monday.";

test("the model's own labels go to the fixed head, whose other labels are not held against it", async () => {
  const result = await evaluate(ner, [{ input: INPUT, spans: [label(0, 8, "PERSON"), label(17, 22, "GPE")] }]);
  expect(result).toMatchObject({ head: "fixed", f1: 100, found: 2 });
});

test("labels can be renamed for either head", async () => {
  const examples = [{ input: INPUT, spans: [label(0, 8, "PER"), label(17, 22, "LOC")] }];
  const rename = { PER: "person", LOC: "location", GPE: "location" };
  for (const head of ["fixed", "open"]) expect((await evaluate(ner, examples, { head, rename })).f1).toBe(100);
});

test("each example is asked for its own types", async () => {
  const examples = [
    { input: INPUT, spans: [label(0, 8, "person")], types: ["person"] },
    { input: INPUT, spans: [], types: ["city"] },
  ];
  expect(await evaluate(ner, examples)).toMatchObject({ correct: 1, found: 2 });
  expect(await evaluate(ner, examples, { threshold: { city: 1 } })).toMatchObject({ correct: 1, found: 1 });
});

test.each([
  [[], {}, /not an empty list/],
  [[{ text: "a" }], {}, /line 1 must be \{ input, spans/],
  [[{ input: "a", spans: [label(0, 2, "x")] }], {}, /outside its text/],
  [[{ input: "a", spans: [] }], {}, /no labels/],
  [[{ input: "a", spans: [label(0, 1, "drug")] }], { head: "fixed" }, /\(drug\) are not the model's/],
  [[{ input: "a", spans: [label(0, 1, "drug")] }], { treshold: 1 }, /"treshold" is not an option/],
])("bad call %# is refused", async (examples, options, message) => {
  await expect(evaluate(ner, examples, options)).rejects.toThrow(message);
});
