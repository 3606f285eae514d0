import fc from "fast-check";
import { expect, test } from "vitest";
import { chooseTypes } from "../../../src/pipelines/spans/candidates.ts";
import { SpanChunker } from "../../../src/pipelines/spans/chunks.ts";
import { OverlapResolver } from "../../../src/pipelines/spans/overlaps.ts";
import { wordsOf } from "../../../src/text/words.ts";

const choice = (first, last, likelihood) => ({
  first,
  last,
  start: first,
  end: last + 1,
  type: 0,
  score: likelihood,
  likelihood,
});
const ranges = (spans) => spans.map(({ first, last }) => [first, last]);

function resolve(spans, nested) {
  const resolver = new OverlapResolver(nested);
  resolver.add(spans, Infinity);
  return ranges(resolver.finish());
}

test("the likelier of two overlapping spans wins, and a loser blocks nothing", () => {
  expect(resolve([choice(0, 1, 0.9), choice(1, 2, 0.8), choice(2, 3, 0.7)], false)).toEqual([
    [0, 1],
    [2, 3],
  ]);
});

test("nested adds spans inside and around the flat ones, and none that crosses one", () => {
  const spans = [choice(0, 0, 0.9), choice(0, 2, 0.8), choice(2, 3, 0.7), choice(3, 3, 0.6), choice(0, 4, 0.5)];
  expect(resolve(spans, true)).toEqual([
    [0, 4],
    [0, 0],
    [2, 3],
    [3, 3],
  ]);
});

test("settling as the text is read gives what sorting the whole text gives", () => {
  const span = fc.tuple(fc.nat(60), fc.nat(3), fc.nat(20));
  const spans = fc.uniqueArray(span, { selector: ([first, extra]) => `${first} ${extra}`, size: "large" });
  const property = fc.property(spans, fc.integer({ min: 1, max: 9 }), (drawn, step) => {
    const all = drawn.map(([first, extra, score]) => choice(first, first + extra, score));
    const greedy = [];
    for (const next of all.toSorted((a, b) => b.score - a.score || a.first - b.first || b.last - a.last)) {
      if (greedy.every((kept) => kept.last < next.first || next.last < kept.first)) greedy.push(next);
    }
    const resolver = new OverlapResolver(false);
    for (let read = step; read < 64 + step; read += step) {
      resolver.add(
        all.filter(({ last }) => last >= read - step && last < read),
        read - 3,
      );
    }
    expect(ranges(resolver.finish())).toEqual(ranges(greedy.toSorted((a, b) => a.first - b.first)));
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  { name: "the finer type wins though it is less likely", scores: [0.99, 0.55, 0.1, 0.1], type: 1 },
  { name: "a finer type that does not pass is ignored", scores: [0.99, 0.45, 0.1, 0.1], type: 0 },
  { name: "of equally fine types the likelier wins", scores: [0.99, 0.8, 0.6, 0.1], type: 1 },
  { name: "a catch-all comes last", scores: [0.6, 0.1, 0.1, 0.99], type: 0 },
])("$name", ({ scores, type }) => {
  const candidate = {
    first: 0,
    last: 0,
    start: 0,
    end: 1,
    scores: scores.map((score, index) => ({ type: index, score })),
  };
  const breadth = [1, 0, 0, 2];
  const [chosen] = chooseTypes(
    [candidate],
    [0.5, 0.5, 0.5, 0.5],
    (finer, broader) => breadth[finer] < breadth[broader],
  );
  expect(chosen).toMatchObject({ type, score: scores[type], likelihood: 0.99 });
});

test("chunks list every span once, with its own words' vectors, however the runs are cut", () => {
  const words = [...wordsOf(Array.from({ length: 700 }, (_, at) => (at % 50 === 7 ? "\n" : String(at))))].flat();
  const solid = words.filter((word) => !word.isSpace && word.text !== "300").map((word) => Number(word.text));
  const chunker = new SpanChunker(1, 4);
  const seen = [];
  for (const [from, to] of [
    [0, 2],
    [2, 3],
    [3, 500],
    [500, 700],
  ]) {
    const run = words.slice(from, to);
    const vectors = Float32Array.from(run, (word) => Number(word.text));
    for (const chunk of chunker.chunks({ words: run, vectors, encoded: run.map((word) => word.text !== "300") })) {
      const { data } = chunk.inputs[0];
      expect([...data]).toEqual(solid.slice(chunk.offset, chunk.offset + chunk.words.length));
      seen.push(...Array.from(chunk.first, (first, span) => `${data[first]}-${data[chunk.last[span]]}`));
    }
  }
  const all = solid.flatMap((first, at) => solid.slice(at, at + 4).map((last) => `${first}-${last}`));
  expect(seen.toSorted()).toEqual(all.toSorted());
});
