import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect, test } from "vitest";
import { sharedDevice } from "../../src/backend/index.ts";
import { load, SpanwiseError } from "../../src/index.ts";
import { LIMITS } from "../../src/limits.ts";
import { upTo } from "../support/tensors.ts";
import { TINY_LABELS, TINY_TEXT, tinyTransformer } from "../support/tiny-spacy.ts";

const tiny = tinyTransformer();
const ner = await load(tiny.source, { threads: 1 });
afterAll(() => ner.dispose());

const collect = async (results) => {
  const all = [];
  for await (const result of results) all.push(result);
  return all;
};
const failure = (code, message = /./) => expect.objectContaining({ code, message: expect.stringMatching(message) });
const LONG = `${TINY_TEXT} `.repeat(3000);

describe("entities", () => {
  test("are slices of the input, with no score, in either kind of offset", async () => {
    const found = await ner.entities(TINY_TEXT);
    expect(found.length).toBeGreaterThan(2);
    for (const entity of found) expect(Object.keys(entity)).toEqual(["text", "label", "start", "end"]);
    expect(found.map(({ start, end }) => TINY_TEXT.slice(start, end))).toEqual(found.map(({ text }) => text));
    const inPython = await ner.entities(TINY_TEXT, { offsets: "codepoints" });
    expect(inPython.map(({ start, end }) => [...TINY_TEXT].slice(start, end).join(""))).toEqual(
      found.map(({ text }) => text),
    );
    expect(ner).toMatchObject({ labels: TINY_LABELS, openTypes: false });
  });

  test("of a list of words are those of the words joined by spaces", async () => {
    const words = ["Nora", "Hale", "saw", "the", "inn", "at", "Oslo"];
    expect(await ner.entities(words)).toEqual(await ner.entities(words.join(" ")));
  });

  test.each([[""], [" "], ["\n\t\r\n"], [[]]])("of %j are none", async (input) => {
    expect(await ner.entities(input)).toEqual([]);
  });

  test.each([
    [null, /not null/],
    [undefined, /not undefined/],
    [42, /not a number/],
    [new Uint8Array(2), /not a Uint8Array/],
    [["Peter", 7], /index 1 is a number/],
  ])("refuses the input %j", async (input, message) => {
    await expect(ner.entities(input)).rejects.toEqual(failure("INVALID_INPUT", message));
  });

  test.each([
    [{ types: ["person"] }, /only its fixed types \(PERSON, PLACE\)/],
    [{ threshold: 0 }, /"threshold" needs "types"/],
    [{ nested: true }, /"nested" needs "types"/],
    [{ labels: ["person"] }, /no option "labels"/],
    [{ offsets: "bytes" }, /"utf16" or "codepoints", not "bytes"/],
    [{ signal: true }, /AbortSignal/],
    [["person"], /not an array/],
    [null, /not null/],
  ])("refuses the options %j", async (options, message) => {
    await expect(ner.entities("Oslo", options)).rejects.toEqual(failure("INVALID_OPTION", message));
  });

  test("refuses a text past the limit", async () => {
    const text = "a".repeat(LIMITS.textLength + 1);
    await expect(ner.entities(text)).rejects.toEqual(failure("LIMIT_EXCEEDED"));
    await expect(ner.entities([text.slice(1), ""])).rejects.toEqual(failure("LIMIT_EXCEEDED"));
  });
});

test("tokenize gives words and their offsets", () => {
  expect(ner.tokenize("🎉 (Oslo)").map(Object.values)).toEqual([
    ["🎉", 0, 2],
    ["(", 3, 4],
    ["Oslo", 4, 8],
    [")", 8, 9],
  ]);
  expect(ner.tokenize("🎉 a", { offsets: "codepoints" })[1]).toEqual({ text: "a", start: 2, end: 3 });
  expect(() => ner.tokenize(["a"])).toThrow(failure("INVALID_INPUT"));
});

describe("pipe", () => {
  const texts = upTo(700).map((at) => TINY_TEXT.slice(at % 40, at % 90));

  test("gives each text its own result, in order", async () => {
    const alone = [];
    for (const text of texts) alone.push(await ner.entities(text));
    expect(await collect(ner.pipe(texts))).toEqual(alone);
    expect(await collect(ner.pipe([]))).toEqual([]);
  });

  test("reads only so far ahead of an endless source, and closes it", async () => {
    let [read, isClosed] = [0, false];
    function* endless() {
      try {
        for (; ; read++) yield "Oslo";
      } finally {
        isClosed = true;
      }
    }
    for await (const _ of ner.pipe(endless())) {
      await sleep(100);
      break;
    }
    expect(read).toBeLessThan(600);
    expect(isClosed).toBe(true);
  });

  test("does not hold a result back for input that has not come, and can be aborted while waiting", async () => {
    const controller = new AbortController();
    async function* stalling() {
      yield TINY_TEXT;
      await new Promise(() => {});
    }
    const results = ner.pipe(stalling(), { signal: controller.signal });
    expect((await results.next()).value).toEqual(await ner.entities(TINY_TEXT));
    setTimeout(() => controller.abort(), 10);
    await expect(results.next()).rejects.toEqual(failure("ABORTED"));
  });

  test("gives the results before a failure first", async () => {
    function* failing() {
      yield "Oslo";
      throw new RangeError("the source broke");
    }
    for (const [source, error] of [
      [["Oslo", null, "Oslo"], SpanwiseError],
      [failing(), RangeError],
    ]) {
      const results = ner.pipe(source);
      expect((await results.next()).value).toEqual(await ner.entities("Oslo"));
      await expect(results.next()).rejects.toBeInstanceOf(error);
    }
  });

  test("refuses one string, which would be read letter by letter", async () => {
    await expect(collect(ner.pipe("Oslo"))).rejects.toEqual(failure("INVALID_INPUT", /entities\(\)/));
  });
});

describe("long work", () => {
  test("lets timers and short texts through, and stops when aborted", async () => {
    const controller = new AbortController();
    const long = ner.entities(LONG.repeat(100), { signal: controller.signal }).catch((error) => error);
    await sleep(5);
    const short = await ner.entities(TINY_TEXT);
    controller.abort("enough");
    expect(await long).toMatchObject({ code: "ABORTED", cause: "enough" });
    expect(await ner.entities(TINY_TEXT)).toEqual(short);
  });

  test("that is aborted leaves the others in its batch alone", async () => {
    const controller = new AbortController();
    const calls = [ner.entities(TINY_TEXT, { signal: controller.signal }), ner.entities(TINY_TEXT)];
    controller.abort();
    const [first, second] = await Promise.allSettled(calls);
    expect([first.reason.code, second.value]).toEqual(["ABORTED", await ner.entities(TINY_TEXT)]);
  });

  test("fails when the model is disposed of, as do later calls", async () => {
    const other = await load(tiny.source, { threads: 1 });
    const long = other.entities(LONG.repeat(100));
    await sleep(5);
    other[Symbol.dispose]();
    other.dispose();
    await expect(long).rejects.toEqual(failure("DISPOSED"));
    await expect(other.entities("")).rejects.toEqual(failure("DISPOSED"));
    expect(await ner.entities(TINY_TEXT)).not.toEqual([]);
  });
});

test.each([{ threads: 0 }, { threads: 1.5 }, { threads: "2" }, { threads: 65 }, { precision: "int8" }, { thread: 2 }])(
  "load refuses %j",
  async (options) => expect(load(tiny.source, options)).rejects.toEqual(failure("INVALID_OPTION")),
);

describe("the built-in model", () => {
  const TEXTS = [
    "Paris.",
    "",
    "\u{1F389}\u{1F389} Laura Bennett flew to London, and Laura Bennett loved it.",
    `${"The meeting went on and nothing was decided. ".repeat(70)}Then Helen Carter left for Madrid.`,
  ];
  const types = ["person", "city"];

  test("gives the same scores alone, in any batch, and on one thread or two", async () => {
    using one = await load(undefined, { threads: 1 });
    using two = await load(undefined, { threads: 2 });
    const alone = [];
    for (const text of TEXTS) alone.push(await one.entities(text, { types }));
    expect(alone[3]).toHaveLength(2);
    for (const [model, order] of [
      [one, [0, 1, 2, 3]],
      [one, [3, 2, 0, 1]],
      [two, [2, 3, 1, 0]],
      [two, [1, 0, 3, 2]],
    ]) {
      expect(
        await collect(
          model.pipe(
            order.map((at) => TEXTS[at]),
            { types },
          ),
        ),
      ).toEqual(order.map((at) => alone[at]));
    }
  });

  test("answers forty calls at once as it does one by one", async () => {
    using model = await load(undefined, { threads: 1 });
    const texts = [
      TEXTS[2],
      "Rene\u0301e Mu\u0308ller moved to Z\u00FCrich.",
      "\uFEFF Hi,\r\n\tI met Martin Hale\u00A0in Berlin.\n",
    ];
    const call = (at) =>
      model.entities(at === 17 ? null : texts[at % 3], { types: [undefined, ["person"], ["city"]][(at >> 2) % 3] });
    const together = await Promise.allSettled(upTo(40).map(call));
    expect(together.flatMap(({ status }, at) => (status === "rejected" ? [at] : []))).toEqual([17]);
    for (const at of upTo(40).filter((index) => index !== 17)) {
      const alone = await call(at);
      expect(together[at].value).toEqual(alone);
      for (const entity of alone) entity.label = "changed";
    }
  });

  test("reuses its memory after dispose", async () => {
    const sizes = [];
    for (const _ of upTo(10)) {
      using model = await load(undefined, { threads: 1 });
      await model.entities(TEXTS[2], { types });
      sizes.push((await sharedDevice()).heap.bytes.length);
    }
    expect(sizes[9]).toBe(sizes[1]);
  });
});
