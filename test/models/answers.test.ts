import { describe, expect, test } from "vitest";
import { tryRareNames } from "../../models/rare-names.ts";
import { builtinModel, pairs, triples } from "./support.ts";

const ner = await builtinModel();
const types = ["person", "city"];

describe("offsets", () => {
  const EMOJI = "\u{1F389}\u{1F389} Laura Bennett flew to London, and Laura Bennett loved it.";

  test.each([
    {
      name: "emoji and a repeated name",
      text: EMOJI,
      want: [
        [5, 18, "person"],
        [27, 33, "city"],
        [39, 52, "person"],
      ],
    },
    {
      name: "combining marks",
      text: "Rene\u0301e Mu\u0308ller moved to Z\u00FCrich last year.",
      want: [
        [0, 14, "person"],
        [24, 30, "city"],
      ],
    },
    {
      name: "odd whitespace",
      text: "\uFEFF  Hello,\r\n\r\n\tI met \u200B Martin Hale\u00A0in Berlin.\n",
      want: [
        [22, 33, "person"],
        [37, 43, "city"],
      ],
    },
    {
      name: "a lone surrogate and a NUL",
      text: "bad \uD83D byte \u0000 here. Peter Walsh lives in Dublin.",
      want: [
        [19, 30, "person"],
        [40, 46, "city"],
      ],
    },
  ])("$name", async ({ text, want }) => {
    const entities = await ner.entities(text, { types });
    expect(triples(entities)).toEqual(want);
    for (const entity of entities) expect(entity.text).toBe(text.slice(entity.start, entity.end));
  });

  test("in code points", async () => {
    const entities = await ner.entities(EMOJI, { types, offsets: "codepoints" });
    expect(triples(entities)).toEqual([
      [3, 16, "person"],
      [25, 31, "city"],
      [37, 50, "person"],
    ]);
  });
});

describe("long text", () => {
  test("the end is read", async () => {
    const text = `${"The meeting went on and nothing was decided. ".repeat(400)}Then Helen Carter left for Madrid.`;
    expect(triples(await ner.entities(text, { types }))).toEqual([
      [18005, 18017, "person"],
      [18027, 18033, "city"],
    ]);
  }, 60_000);

  // "and so on, " is four pieces. The first two windows are pieces 0 to 126 and 104 to 230.
  const before = [0, 104, 126, 230].flatMap((edge) => Array.from({ length: 21 }, (_, at) => edge - 12 + at));

  test("a name on a window's edge comes back once and whole", async () => {
    for (const count of before.filter((pieces) => pieces >= 0)) {
      const text = `${"and so on, ".repeat(count >> 2)}${"so ".repeat(count % 4)}we thanked Mary Ellen Foster for her help.`;
      expect(pairs(await ner.entities(text, { types })), `after ${count} pieces`).toEqual([
        ["Mary Ellen Foster", "person"],
      ]);
    }
  }, 120_000);
});

describe("awkward input", () => {
  test.each([[""], [" "], ["\n\t\r\n"], [[]]])("%j holds nothing", async (input) => {
    expect([await ner.entities(input), await ner.entities(input, { types })]).toEqual([[], []]);
  });

  test("empty texts keep their places in a pipe", async () => {
    const results = [];
    for await (const entities of ner.pipe(["", "We met in Rome.", "  ", ""], { types })) results.push(pairs(entities));
    expect(results).toEqual([[], [["Rome", "city"]], [], []]);
  });

  test("words that look like machinery are only words", async () => {
    const text = "The constructor wrote __proto__ toString </s> <mask> [SEP] <<ENT>> to Alice Morgan in Oslo.";
    expect(pairs(await ner.entities(text, { types }))).toEqual([
      ["Alice Morgan", "person"],
      ["Oslo", "city"],
    ]);
    const odd = await ner.entities(text, { types: ["constructor", "__proto__", "person"] });
    expect(odd.map((entity) => entity.text)).toContain("Alice Morgan");
  });

  test.each(["\u00A0", "  ", "\t", " \u200B "])("%j between words changes no entity", async (gap) => {
    const words = "Laura Bennett flew to New York on 3 May.".split(" ");
    for (const options of [{}, { types }]) {
      const plain = pairs(await ner.entities(words.join(" "), options));
      expect(plain.map(([text]) => text).slice(0, 2)).toEqual(["Laura Bennett", "New York"]);
      expect(pairs(await ner.entities(words.join(gap), options))).toEqual(
        plain.map(([text, label]) => [text.replaceAll(" ", gap), label]),
      );
    }
  });

  test("a name that a line break cuts stays whole", async () => {
    const text = "Last week I had lunch with Laura\r\nBennett, who has just moved to New\nYork with her family.";
    for (const options of [{}, { types }]) {
      const found = (await ner.entities(text, options)).map((entity) => entity.text);
      expect(found.slice(-2)).toEqual(["Laura\r\nBennett", "New\nYork"]);
    }
  });

  test("a type is the same in any Unicode form", async () => {
    const scores = async (type) => (await ner.entities("Ann Lee left.", { types: [type] })).map(({ score }) => score);
    expect(await scores("\uFF50erson")).toEqual(await scores("person"));
  });

  test("a list has one name a line", async () => {
    const entities = await ner.entities("Present\n\nJohn Adams\nMary Clark\nOmar Haddad\n", { types });
    expect(entities.map((entity) => entity.text)).toEqual(["John Adams", "Mary Clark", "Omar Haddad"]);
  });
});

describe("the most specific type wins", () => {
  const text = "The novelist Edith Marlowe met her neighbour Tom Reilly.";

  test.each(["miscellaneous", "misc", "other", "entity", "other person"])("over person and %s", async (catchAll) => {
    const entities = await ner.entities(text, { types: [catchAll, "person", "writer"] });
    expect(pairs(entities)).toEqual([
      ["Edith Marlowe", "writer"],
      ["Tom Reilly", "person"],
    ]);
  });
});

test("both companies are parties to a contract, and neither is a drug", async () => {
  const text = "This agreement is made between Harbor Tools Inc. and Linden Freight LLC.";
  const parties = await ner.entities(text, { types: ["contract party"] });
  expect(parties.map((entity) => entity.text)).toEqual(["Harbor Tools Inc.", "Linden Freight LLC"]);
  expect(await ner.entities(text, { types: ["drug"] })).toEqual([]);
});

test("twenty names that training never used find exactly their entities, and nothing where there is none", async () => {
  const trials = await tryRareNames(ner);
  expect(trials.filter(({ isRight }) => isRight).length).toBeGreaterThanOrEqual(20);
  expect(trials.flatMap(({ stray }) => stray)).toEqual([]);
});
