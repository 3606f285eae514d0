import { expect, test } from "vitest";
import { parseExamples } from "../../src/eval/index.ts";

const TEXT = "\u{1F389} Ada King joined Labour";
const WORDS = TEXT.split(" ");
const SPANS = [
  { start: 3, end: 11, label: "PER" },
  { start: 19, end: 25, label: "ORG" },
];
const json = JSON.stringify;
const columns = (tags, row = (word, tag) => `${word}\t${tag}`) =>
  WORDS.map((word, at) => row(word, tags.split(" ")[at], at)).join("\n");
const BIO = "O B-PER I-PER O B-ORG";
const objects = [
  { start: 2, end: 10, label: "PER" },
  { start: 18, end: 24, label: "ORG" },
];
const lists = objects.map(Object.values);

test.each(
  Object.entries({
    "token ranges": json({
      tokens: WORDS,
      spans: [
        [1, 3, "PER"],
        [4, 5, "ORG"],
      ],
    }),
    "tokens and tags": json({ tokens: WORDS, ner_tags: BIO.split(" ") }),
    "spaCy's Doc.to_json": json({ text: TEXT, ents: objects, tokens: [{ id: 0, start: 0, end: 1 }] }),
    "spaCy's training pairs": json([TEXT, { entities: lists }]),
    Prodigy: `${json({ text: TEXT, spans: objects, answer: "accept" })}\n${json({ text: "no", spans: [], answer: "reject" })}`,
    "doccano's lists": json({ id: 1, text: TEXT, label: lists }),
    "doccano's objects": json({
      text: TEXT,
      entities: objects.map(({ start, end, label }) => ({ start_offset: start, end_offset: end, label })),
    }),
    "a selection with its spaces": json({ text: TEXT, label: [[1, 11, "PER"], lists[1]] }),
    "the output of tag": json({
      text: TEXT,
      entities: SPANS.map((span) => ({ ...span, text: TEXT.slice(span.start, span.end) })),
    }),
    "a byte-order mark, CRLF and empty lines": `\uFEFF\r\n${json({ text: TEXT, label: lists })}\r\n\r\n`,
    "a JSON array": json([{ text: TEXT, label: lists }], null, 2),
    "a JSON array of spaCy's pairs": json([[TEXT, { entities: lists }]]),
    IOB2: columns(BIO),
    IOB1: columns("O I-PER I-PER O I-ORG"),
    BILUO: columns("O B-PER L-PER O U-ORG"),
    "BIOES in lower case": columns("o b-PER e-PER o s-ORG"),
    "CoNLL-2003": `-DOCSTART- -X- -X- O\n\n${columns(BIO, (word, tag) => `${word} NNP B-NP ${tag}`)}\n`,
    "the tag first": columns(BIO, (word, tag) => `${tag}\t${word}`),
    "numbered words and comments": `# sent_id = 1\n# text = an e-mail\n${columns(BIO, (word, tag, at) => `${at + 1}\t${word}\t${tag}\t-\t-`)}`,
  }),
)("reads %s", (_, text) => {
  const examples = parseExamples(text);
  expect(examples.map(({ input, spans }) => [[input].flat().join(" "), spans])).toEqual([[TEXT, SPANS]]);
});

test("offsets may be UTF-16 units", () => {
  expect(parseExamples(json({ text: TEXT, spans: SPANS }), { offsets: "utf16" })[0].spans).toEqual(SPANS);
});

test("neighbours of one type stay apart, and # and [ are words when a tag follows", () => {
  const [first, second] = parseExamples("[ O\nRome B-LOC\nOslo B-LOC\n\n#paris B-LOC\n");
  expect(first.spans.map(({ start, end }) => [start, end])).toEqual([
    [2, 6],
    [7, 11],
  ]);
  expect(second).toEqual({ input: ["#paris"], spans: [{ start: 0, end: 6, label: "LOC" }], line: 5 });
});

const GOOD = `${json({ text: "a", label: [] })}\n`;

test.each([
  ["", /holds no examples/],
  [`${GOOD}{"text": `, /line 2: expected one whole JSON record/],
  [`[\n  {\n    "text": "a"`, /line 3: the file ends before its list does/],
  [`[\n${GOOD},\n{"text": "a"}]`, /line 4: it needs a list of labels/],
  [`[${GOOD}, oops]`, /line 2: this is not JSON/],
  ["[]", /holds no examples/],
  [`${GOOD}{"body": "a"}`, /line 2: it needs a string "text" or a list "tokens", and its fields are \["body"\]/],
  [`${GOOD}{"text": "a"}`, /line 2: it needs a list of labels/],
  [`${GOOD}{"text": "a", "label": ["positive"]}`, /line 2: a label must be/],
  [
    `${GOOD}{"text": "abc", "label": [[1, 4, "X"]]}`,
    /line 2: the "X" at \[1, 4\) is empty or lies outside the 3 characters/,
  ],
  [`${GOOD}{"tokens": ["a"], "spans": [[0, 2, "X"]]}`, /line 2: .* outside the 1 tokens/],
  [`${GOOD}{"tokens": ["a"], "ner_tags": [0]}`, /line 2: "tokens" needs "spans"/],
  [`${GOOD}{"tokens": ["a"], "tags": ["O", "O"]}`, /line 2: it has 1 tokens but 2 tags/],
  [
    `${GOOD}{"text": "abc", "spans": [{"start": 0, "end": 1, "label": "X", "text": "b"}]}`,
    /line 2: the offsets of "b" point at "a"/,
  ],
  ["a O\nb PER\nc O\nd O", /line 2: "PER" is not a tag/],
  ["a O\nb\nc O\nd O", /line 2: it has 1 columns/],
  ["Just some prose.", /line 1: expected a JSON record, or a word and a tag/],
])("refuses %j, naming the cause", (text, message) => {
  expect(() => parseExamples(text, { name: "data.jsonl" })).toThrow(
    expect.objectContaining({ code: "INVALID_DATA", message: expect.stringMatching(message) }),
  );
});
