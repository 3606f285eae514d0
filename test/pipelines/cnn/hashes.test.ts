import fc from "fast-check";
import { expect, test } from "vitest";
import { embeddingHashes, stringId } from "../../../src/pipelines/cnn/hashes.ts";
import { IdIndex, packIds } from "../../../src/pipelines/cnn/id-index.ts";
import { murmur128, murmur64 } from "../../support/tiny-reference.ts";

const toBigInt = ({ high, low }) => (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);

// The values are spaCy 3.8's.
test.each([
  ["", 0n, [0, 0, 0, 0]],
  ["a", 11901859001352538922n, [337826818, 139662131, 2654223875, 2356976844]],
  ["X", 101n, [1504371752, 1761805357, 109073980, 2642708036]],
  ["number", 432n, [57223276, 3286657089, 2233318562, 635018337]],
  ["12345678", 9871996032675327904n, [4155419760, 966298790, 1938162344, 3596931834]],
  ["🎉", 2495747590276730877n, [2665885050, 2795814466, 3998827575, 2046238051]],
  ["a much longer string of bytes", 8640954766263520874n, [3140410938, 162671733, 2563132759, 244007600]],
])("%j has spaCy's id and hashes", (text, id, hashes) => {
  expect(toBigInt(stringId(text))).toBe(id);
  expect(embeddingHashes(stringId(text), 8)).toEqual(hashes);
});

test("the 32-bit arithmetic equals BigInt's", () => {
  const text = fc.string({ unit: "binary", maxLength: 500, size: "max" }).map((tail) => `~${tail}`);
  const agrees = (sample, seed) => {
    expect(toBigInt(stringId(sample))).toBe(murmur64(sample));
    expect(embeddingHashes(stringId(sample), seed)).toEqual(murmur128(murmur64(sample), seed));
  };
  fc.assert(fc.property(text, fc.nat(100), agrees), { seed: 1, numRuns: 300 });
});

test.each([0, 1, 5000])("an index of %i ids finds each, and no other", (count) => {
  const ids = Array.from({ length: count + 50 }, (_, at) => stringId(`word${at}`));
  const index = new IdIndex(packIds(Uint32Array.from(ids.slice(0, count).flatMap(({ high, low }) => [low, high]))));
  expect(ids.map((id) => index.find(id))).toEqual(ids.map((_, at) => (at < count ? at : -1)));
});
