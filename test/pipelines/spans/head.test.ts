import { describe, expect, test } from "vitest";
import { load } from "../../../src/index.ts";
import { builtinModel, pairs, triples } from "../../models/support.ts";

const ner = await builtinModel();
const TEXT = "Nora Whitfield joined Siemens in Munich and takes ibuprofen for her back.";
const TYPES = ["person", "company", "city", "drug"];
const FOUND = [
  ["Nora Whitfield", "person"],
  ["Siemens", "company"],
  ["Munich", "city"],
  ["ibuprofen", "drug"],
];

const orders = (items) =>
  items.length === 0
    ? [[]]
    : items.flatMap((item, at) => orders(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));
const manyTypes = (count) =>
  Array.from({ length: count }, (_, at) => `${["tool", "river", "firm", "medicine"][at % 4]} ${at}`);

describe("types", () => {
  test("their order changes nothing, bit for bit", async () => {
    const first = await ner.entities(TEXT, { types: TYPES });
    expect(pairs(first)).toEqual(FOUND);
    for (const types of orders(TYPES)) expect(await ner.entities(TEXT, { types })).toEqual(first);
  });

  test("200 more leave a type's scores as they were", async () => {
    const few = await ner.entities(TEXT, { types: ["person", "city"] });
    const many = await ner.entities(TEXT, { types: ["person", "city", ...manyTypes(200)] });
    expect(few).toHaveLength(2);
    expect(many).toEqual(expect.arrayContaining(few));
  });

  test.each([[["Person", "CITY"]], [[" person ", "city"]], [["person_", "City", "person_"]]])(
    "%j score as the plain names do, and label as written",
    async (types) => {
      const plain = await ner.entities(TEXT, { types: ["person", "city"] });
      expect(await ner.entities(TEXT, { types })).toEqual(plain.map((entity, at) => ({ ...entity, label: types[at] })));
    },
  );

  test("a name that has left the cache scores as before", async () => {
    const before = await ner.entities(TEXT, { types: ["drug"] });
    const others = manyTypes(520);
    for (let at = 0; at < others.length; at += 130) await ner.entities("x", { types: others.slice(at, at + 130) });
    expect(await ner.entities(TEXT, { types: ["drug"] })).toEqual(before);
  });

  test("a name of more pieces than a window holds is read", async () => {
    expect(pairs(await ner.entities(TEXT, { types: ["!".repeat(200), "city"] }))).toContainEqual(["Munich", "city"]);
  });

  test.each([
    { types: [], code: "INVALID_OPTION" },
    { types: [""], code: "INVALID_OPTION" },
    { types: ["_ \u200B"], code: "INVALID_OPTION" },
    { types: "person", code: "INVALID_OPTION" },
    { types: ["person", 7], code: "INVALID_OPTION" },
    { types: ["x".repeat(201)], code: "LIMIT_EXCEEDED" },
    { types: manyTypes(257), code: "LIMIT_EXCEEDED" },
  ])("bad list %# is refused", async ({ types, code }) => {
    await expect(ner.entities(TEXT, { types })).rejects.toMatchObject({ name: "SpanwiseError", code });
  });
});

describe("scores", () => {
  test("fixed types have none, and take no threshold", async () => {
    const entities = await ner.entities(TEXT);
    expect(pairs(entities).slice(0, 3)).toEqual([
      ["Nora Whitfield", "PERSON"],
      ["Siemens", "ORG"],
      ["Munich", "GPE"],
    ]);
    expect(entities.some((entity) => "score" in entity)).toBe(false);
    await expect(ner.entities(TEXT, { threshold: 0.5 })).rejects.toMatchObject({ code: "INVALID_OPTION" });
  });

  test("a lower threshold keeps every span, and 0 covers every word", async () => {
    let higher = [];
    for (const threshold of [1, 0.9, 0.6, 0.3, 0.01, 0]) {
      const entities = await ner.entities(TEXT, { types: TYPES, threshold });
      expect(entities.filter(({ score }) => !(score >= threshold && score <= 1))).toEqual([]);
      const spans = entities.map(({ start, end }) => [start, end]);
      expect(spans).toEqual(expect.arrayContaining(higher));
      higher = spans;
    }
    expect(
      higher
        .map((span) => TEXT.slice(...span))
        .join("")
        .replaceAll(" ", ""),
    ).toBe(TEXT.replaceAll(" ", ""));
  });

  test("a score equal to the threshold is kept", async () => {
    const [city] = await ner.entities(TEXT, { types: ["city"] });
    expect(await ner.entities(TEXT, { types: ["city"], threshold: city.score })).toEqual([city]);
  });

  test("each type may have its own threshold", async () => {
    expect(pairs(await ner.entities(TEXT, { types: TYPES, threshold: { Person: 1, drug: 1 } }))).toEqual(
      FOUND.slice(1, 3),
    );
  });

  test.each([NaN, -0.1, 50, "0.5", null, [0.5], new Map(), { town: 0.5 }, { city: 2 }])(
    "threshold %o is refused",
    async (threshold) => {
      await expect(ner.entities(TEXT, { types: TYPES, threshold })).rejects.toMatchObject({ code: "INVALID_OPTION" });
    },
  );

  test("recorded scores give what a new call gives", async () => {
    const text = `${TEXT} She studied at the University of Texas. `.repeat(20);
    const types = [...TYPES, "university", "state"];
    const scored = await ner.score(text, { types, threshold: 0.01 });
    for (const options of [{ threshold: 0.01 }, { threshold: 0.7 }, { threshold: 0.02, nested: true }]) {
      expect(scored.entities(options)).toEqual(await ner.entities(text, { types, ...options }));
    }
    expect(() => scored.entities({ threshold: 0 })).toThrow(/kept from 0.01/);
  });

  test("fast precision gives the same entities", async () => {
    using fast = await load(undefined, { threads: 1, precision: "fast" });
    for (const text of [TEXT, `${TEXT} 99999999999999999999 ======== \u{1F389}`]) {
      const [exact, rounded] = await Promise.all([ner, fast].map((model) => model.entities(text, { types: TYPES })));
      expect(triples(rounded)).toEqual(triples(exact));
      expect(rounded.map(({ score }) => score)).toEqual(exact.map(({ score }) => expect.closeTo(score, 1)));
    }
  });
});
