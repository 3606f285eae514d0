import { expect, test } from "vitest";
import { Pooler } from "../../../src/pipelines/transformer/pooling.ts";
import { windowsOf } from "../../../src/pipelines/transformer/windows.ts";
import { seeded, sum, upTo } from "../../support/tensors.ts";

const [BOS, EOS] = [-1, -2];
/** A word's text lists its pieces. */
const pieces = { encode: (word) => JSON.parse(word.text) };
/** Stands in for an encoder: it depends on the piece, its place in the window, and the window's length. */
const vectorOf = (ids, at) => [ids[at] + at / 8, ids.length];

function startsOf(length, { size, stride, frame }) {
  const all = upTo(Math.ceil(length / stride)).map((index) => index * stride);
  return frame === "document" ? all : all.slice(0, all.findIndex((start) => start + size >= length) + 1);
}

/** With the whole document in hand. */
function reference(words, windowing) {
  const inner = words.flatMap(pieces.encode);
  const ids = windowing.frame === "document" ? [BOS, ...inner, EOS] : inner;
  const starts = startsOf(ids.length, windowing);
  const pieceVector = (piece, column) => {
    const covering = starts.filter((start) => start <= piece && piece < start + windowing.size);
    const inWindow = (start) => vectorOf(ids.slice(start, start + windowing.size), piece - start)[column];
    return sum(covering.length, (index) => inWindow(covering[index])) / covering.length;
  };
  let next = windowing.frame === "document" ? 1 : 0;
  return words.flatMap((word) => {
    const { length } = pieces.encode(word);
    const first = (next += length) - length;
    return [0, 1].map((column) => sum(length, (piece) => pieceVector(first + piece, column)) / Math.max(length, 1));
  });
}

test.each(["document", "window"])("streamed word vectors equal the whole-document ones, framing each %s", (frame) => {
  for (const seed of upTo(300)) {
    const random = seeded(seed);
    const size = random.int(1, 12);
    const windowing = { size, stride: random.int(1, size), frame, bos: BOS, eos: EOS };
    const lengths = random.pick([[0], [1], [0, 1, 1, 2], [0, 1, 30]]);
    const words = upTo(seed % 50 ? random.int(1, 40) : 600).map(() => ({
      text: JSON.stringify(upTo(random.pick(lengths)).map(() => random.int(1, 99))),
    }));
    const blocks = upTo(Math.ceil(words.length / 7)).map((block) => words.slice(7 * block, 7 * block + 7));

    const pooler = new Pooler(2);
    const runs = [...windowsOf(blocks, pieces, windowing)]
      .filter(Boolean)
      .flatMap((window) => [
        ...pooler.add(window, Float32Array.from(window.ids.flatMap((_, at) => vectorOf(window.ids, at)))),
      ]);

    expect(runs.flatMap((run) => run.words)).toEqual(words);
    expect(runs.flatMap((run) => run.encoded)).toEqual(words.map((word) => word.text !== "[]"));
    expect(Math.max(...runs.map((run) => run.words.length))).toBeLessThanOrEqual(256);
    const expected = reference(words, windowing);
    const errors = runs.flatMap((run) => [...run.vectors]).map((value, at) => Math.abs(value - expected[at]));
    expect(Math.max(...errors)).toBeLessThan(1e-4);
  }
});

test("a document without words has no window", () => {
  expect([...windowsOf([], pieces, { size: 4, stride: 3, frame: "document", bos: BOS, eos: EOS })]).toEqual([]);
});
