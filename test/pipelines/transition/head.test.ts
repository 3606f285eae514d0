import { expect, test } from "vitest";
import { createTransitionHead } from "../../../src/pipelines/transition/head.ts";
import { wordsOf } from "../../../src/text/words.ts";
import { importRuler } from "../ruler/support.ts";

const ACTIONS = ["B-A", "B-Z", "I-A", "I-Z", "L-A", "L-Z", "U-A", "U-Z", "U-", "O"];
const WIDTH = ACTIONS.length + 1;

/**
 * Stands in for the two graphs. A word's vector is its wish for each action, then its number from 1. Every slot's
 * features are that vector, the scores are slot 0's wishes, and `seen` gets the numbers in all the slots.
 */
function stubs({ slots = 3, contextFirst = false, tableDims = ["rows", slots, WIDTH] } = {}) {
  const seen = [];
  const precompute = {
    name: "precompute",
    inputs: [{ type: "float32", dims: ["words", WIDTH] }],
    run([{ dims, data }]) {
      const rowOf = (index) => Math.floor(index / WIDTH / slots);
      const features = Float32Array.from({ length: (dims[0] + 1) * slots * WIDTH }, (_, index) =>
        rowOf(index) === 0 ? -1 : data[(rowOf(index) - 1) * WIDTH + (index % WIDTH)],
      );
      return [{ dims: [dims[0] + 1, slots, WIDTH], data: features }];
    },
  };
  const ordered = (pair) => (contextFirst ? pair.toReversed() : pair);
  const step = {
    name: "step",
    inputs: ordered([
      { type: "float32", dims: tableDims },
      { type: "int64", dims: [slots] },
    ]),
    bind(shapes) {
      const table = new Float32Array(ordered(shapes)[0].reduce((a, b) => a * b));
      const context = new Int32Array(slots);
      const inSlot = (slot) => table.subarray(((context[slot] + 1) * slots + slot) * WIDTH).subarray(0, WIDTH);
      return {
        input: (index) => ordered([table, context])[index],
        run() {
          seen.push(Array.from(context, (_, slot) => inSlot(slot).at(-1)));
          return inSlot(0).subarray(0, -1);
        },
      };
    },
  };
  return { precompute, step, seen };
}

async function setUp(options = {}, { actions = ACTIONS, width = WIDTH, rulers = undefined } = {}) {
  const { precompute, step, seen } = stubs(options);
  const head = await createTransitionHead({ precompute, step, actions, rulers }, width, async (program) => program);
  seen.length = 0;
  return { head, seen };
}

/** One run for each word. A word is its wishes, the strongest first, as in "B-A>O"; "_" in front makes it a space. */
function runsOf(script) {
  const wishes = script.split(" ");
  const words = [...wordsOf(wishes.map((wish, index) => (wish[0] === "_" ? "\n" : String(index % 10))))].flat();
  return words.map((word, index) => {
    const ranked = wishes[index].replace("_", "").split(">").toReversed();
    const vectors = Float32Array.of(...ACTIONS.map((action) => ranked.indexOf(action)), index + 1);
    return { words: [word], vectors, encoded: [true] };
  });
}

const show = (spans) => spans.map(({ start, end, label }) => `${label}${start / 2}-${(end - 1) / 2}`).join(" ");

function decode(head, script, observer = undefined) {
  const decoder = head.decoder(observer);
  for (const run of runsOf(script)) decoder.push(run);
  return show(decoder.finish());
}

test.each([
  ["entities of one word and of several", "U-Z O B-A I-A L-A", "Z0-0 A2-4"],
  ["nothing is continued that is not open", "I-A>O L-A>U-Z", "Z1-1"],
  ["an open entity keeps its label", "B-Z O>L-A>I-Z U-A>L-Z O", "Z0-2"],
  ["nothing begins on the last word", "O B-A>U-Z", "Z1-1"],
  ["the last word closes", "B-A I-A", "A0-1"],
  ["nothing starts on whitespace", "_B-A>U-A O", ""],
  ["but an entity may hold it, and end in it", "B-A _I-A _L-A O", "A0-2"],
  ["the unlabelled U is never taken", "U->O", ""],
  ["the first action wins a tie", "none none none", "A0-2"],
])("%s", async (_, script, found) => expect(decode((await setUp()).head, script)).toBe(found));

test.each([{}, { contextFirst: true }, { tableDims: ["rows", WIDTH] }, { tableDims: ["rows", 3 * WIDTH] }])(
  "three slots hold the word, the entity's first word and the previous one: %j",
  async (options) => {
    const { head, seen } = await setUp(options);
    const contexts = [];
    decode(head, "O B-A I-A L-A O", { step: ({ context }) => contexts.push(context.join()) });
    expect(seen.map(String)).toEqual(["1,-1,-1", "2,-1,-1", "3,2,2", "4,2,3", "5,-1,-1"]);
    expect(contexts).toEqual(["0,-1,-1", "1,-1,-1", "2,1,1", "3,1,2", "4,-1,-1"]);
  },
);

test("six slots hold the word and the entity's first five", async () => {
  const { head, seen } = await setUp({ slots: 6 });
  decode(head, `B-A ${"I-A ".repeat(6)}L-A O`);
  expect([2, 7, 8].map((step) => seen[step].join())).toEqual(["3,1,2,-1,-1,-1", "8,1,2,3,4,5", "9,-1,-1,-1,-1,-1"]);
});

test("decoders take turns without mixing", async () => {
  const { head } = await setUp();
  const documents = ["B-A I-A L-A O", "O B-Z I-Z L-Z"].map((script) => [head.decoder(), runsOf(script)]);
  for (let turn = 0; turn < 4; turn++) for (const [decoder, runs] of documents) decoder.push(runs[turn]);
  expect(documents.map(([decoder]) => show(decoder.finish()))).toEqual(["A0-2", "Z1-3"]);
  expect(head.decoder().finish()).toEqual([]);
});

test.each([
  { after: false, overwrite: false, found: "A0-1 R2-3 Z4-4" },
  { after: true, overwrite: false, found: "A0-2 Z4-4" },
  { after: true, overwrite: true, found: "R2-3 Z4-4" },
])("a ruler with after $after and overwrite $overwrite", async ({ found, ...settings }) => {
  const rulers = [await importRuler({ patterns: [{ label: "R", pattern: "2 3" }], ...settings })];
  const { head } = await setUp({}, { rulers });
  expect(decode(head, "B-A I-A L-A O U-Z")).toBe(found);
  expect(head.labels).toEqual(["A", "R", "Z"]);
});

test.each([
  [{}, { width: 5 }, "the encoder gives 5"],
  [{}, { actions: [...ACTIONS, "U-Q"] }, "10 scores, but the model lists 11"],
  [{}, { actions: ACTIONS.with(4, "U-Q") }, '"L-A" is missing'],
  [{}, { actions: ACTIONS.with(9, "U-Q") }, '"O" is missing'],
  [{}, { actions: ACTIONS.with(0, "A") }, '"A" is not "O"'],
  [{ slots: 8 }, {}, "8 words, not 3 or 6"],
  [{ tableDims: ["rows", 3, 7] }, {}, "does not fit precompute"],
])("refuses parts that do not fit (%#)", (options, model, finding) =>
  expect(setUp(options, model)).rejects.toMatchObject({
    code: "INVALID_MODEL",
    message: expect.stringContaining(finding),
  }),
);
