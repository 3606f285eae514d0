import fc from "fast-check";
import { memoryFile } from "../../../src/bytes.ts";
import { readRuler } from "../../../src/import/ruler.ts";
import { compileRulers } from "../../../src/pipelines/ruler/ruler.ts";
import { toCodePoints } from "../../../src/text/offsets.ts";
import { createTokenizer } from "../../../src/text/tokenizer.ts";
import { joined, RULES, sample, wordsIn } from "../../text/support.ts";

const EMPTY_MSGPACK_MAP = Uint8Array.of(0x80);

/** Imports a ruler, given as oracle.py takes it, from the files that spaCy would write. */
export function importRuler(
  ruler,
  { rules = RULES, language = "en", settings = {}, lookups = EMPTY_MSGPACK_MAP } = {},
) {
  const { patterns, overwrite = false, attribute = null, after = false } = ruler;
  const utf8 = new TextEncoder();
  const contents = {
    "ruler/cfg": utf8.encode(JSON.stringify({ overwrite, phrase_matcher_attr: attribute, ent_id_sep: "||" })),
    "ruler/patterns.jsonl": utf8.encode(patterns.map((pattern) => `${JSON.stringify(pattern)}\n`).join("")),
    "vocab/lookups.bin": lookups,
  };
  const files = { name: "model", open: async (path) => memoryFile(path, contents[path]) };
  return readRuler(files, { name: "ruler", factory: "entity_ruler", settings, beforeNer: !after }, language, rules);
}

export function describeSpans(text, spans) {
  const offset = toCodePoints(text);
  return spans.map(({ start, end, label }) => [offset(start), offset(end), label]);
}

/** A pipeline of rulers alone. */
export async function rulerPipeline(rulers, rules = RULES, tokenizer = createTokenizer(rules)) {
  const imported = await Promise.all(rulers.map((ruler) => importRuler(ruler, { rules })));
  const compiled = compileRulers(JSON.parse(JSON.stringify(imported)));
  return (text) => {
    const spans = new Set();
    const last = { push: ({ entity }) => entity && spans.add(entity), end() {} };
    const first = compiled.reduceRight((next, ruler) => ruler.stage(next), last);
    for (const word of wordsIn(tokenizer, text)) first.push({ word, entity: undefined });
    first.end();
    return describeSpans(text, [...spans]);
  };
}

/** Seeded rulers over a few words, so that their matches often overlap. */
export function randomRulers(words, count, seed) {
  const word = fc.constantFrom(...words);
  const token = fc.oneof(
    fc.record({ ORTH: word }),
    fc.record({ lower: word.map((text) => text.toLowerCase()) }),
    fc.record({ TEXT: fc.record({ IN: fc.array(word, { maxLength: 4 }) }) }),
    fc.record({ TEXT: fc.record({ NOT_IN: fc.array(word, { maxLength: 9 }) }), IS_TITLE: fc.boolean() }),
    fc.constantFrom({}, { IS_TITLE: true }, { IS_SPACE: true }, { SPACY: false }, { LENGTH: { "<=": 2 } }),
    fc.record({ ENT_TYPE: fc.constantFrom("", "ORG", "PERSON", "NEW") }),
  );
  const operator = fc.constantFrom(..."1 1 1 1 1 ! ? ? * + + {2} {1,3} {,2} {2,}".split(" "));
  const counted = fc.tuple(token, operator).map(([spec, OP]) => (OP === "1" ? spec : { ...spec, OP }));
  const pattern = fc.record({
    label: fc.constantFrom("ORG", "PERSON", "NEW"),
    pattern: fc.oneof(joined(word, 3, " "), fc.array(counted, { minLength: 1, maxLength: 4 })),
  });
  const ruler = fc.record({
    patterns: fc.array(pattern, { minLength: 1, maxLength: 4 }),
    overwrite: fc.boolean(),
    after: fc.boolean(),
    attribute: fc.constantFrom(null, "LOWER", "NORM", "SHAPE"),
  });
  const inOrder = (rulers) => rulers.toSorted((a, b) => a.after - b.after);
  return sample(fc.array(ruler, { minLength: 1, maxLength: 3 }).map(inOrder), count, seed);
}
