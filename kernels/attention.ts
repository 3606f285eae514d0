import { PANEL_COLUMNS, SEQUENCE, TILE_ROWS } from "../src/backend/abi.ts";
import { type Code, kernel, routine } from "./assembler.ts";
import { add, div, f32x4, i32, i32x4, mul, range, rem, roundUp, sub, v128 } from "./instructions.ts";
import type { I32, V128 } from "./instructions.ts";
import { FLOATS, interleaveRows, packedBytes, packPanel, packTransposedPanel } from "./linear.ts";
import { multiplyTile, storeTile } from "./product.ts";
import { clampRow, polynomial, ROUNDING_BIAS, transpose } from "./vectors.ts";

/** e^-60 is nothing beside the largest weight, e^0, and keeps the products clear of denormals. */
const SMALLEST_EXPONENT = -60;
const POWER_OF_TWO = [1, 1, 2, 6, 24, 120, 720].map((factorial, power) => Math.LN2 ** power / factorial);

/** e^x for x <= 0, as 2^whole * 2^fraction. */
function exponential(code: Code, x: V128): V128 {
  const power = code.local(f32x4.mul(f32x4.max(x, f32x4.constant(SMALLEST_EXPONENT)), f32x4.constant(Math.LOG2E)));
  // With the 127, the low bits are the exponent field of 2^whole.
  const bias = f32x4.constant(ROUNDING_BIAS + 127);
  const whole = code.local(f32x4.add(power, bias));
  const fraction = code.local(f32x4.sub(power, f32x4.sub(whole, bias)));
  return f32x4.mul(polynomial(code, fraction, POWER_OF_TWO), i32x4.shiftLeft(whole, 23));
}

/** Four queries times eight keys, stored [key][query]: the layout of a tile, ready for the second product. */
const scoreTile = routine("scoreTile", ["tile", "panel", "depth", "scores"], (code, { tile, panel, depth, scores }) => {
  const sums = multiplyTile(code, FLOATS, tile, panel, depth);
  for (const half of [0, 1]) {
    const byQuery = sums.map((halves) => halves[half]);
    transpose(code, byQuery).forEach((byKey, key) => code.store(scores, byKey, 16 * (4 * half + key)));
  }
});

const mixTile = routine(
  "mixTile",
  ["tile", "panel", "depth", "factors", "out", "outStride", "rows", "columns"],
  (code, { tile, panel, depth, factors, ...target }) => {
    const sums = multiplyTile(code, FLOATS, tile, panel, depth);
    const mixed = sums.map((halves, row) => halves.map((sum) => f32x4.mul(sum, v128.loadSplat(factors, 4 * row))));
    storeTile(code, target, mixed);
  },
);

/** Each lane is a query, so no step crosses lanes. The division by the sum is left to `mixTile`, in `factors`. */
const softmaxTile = routine(
  "softmaxTile",
  ["scores", "length", "scale", "mask", "maskStride", "rows", "factors"],
  (code, { scores, length, scale, mask, maskStride, rows, factors }) => {
    const keys = { to: mul(length, 16), step: 16 };
    const [factor, largest] = [code.local(v128.loadSplat(scale)), code.local(f32x4.constant(-3.4e38))];
    const findLargest = (withMask: (score: V128, at: I32) => V128): void =>
      code.loop(keys, (at) => {
        const score = code.local(withMask(f32x4.mul(v128.load(add(scores, at)), factor), at));
        code.store(add(scores, at), score);
        largest.set(f32x4.max(largest, score));
      });
    code.when(
      mask,
      () => {
        const masks = range(TILE_ROWS).map((row) => code.local(add(mask, mul(clampRow(row, rows), maskStride))));
        const maskAt = (at: I32): V128 =>
          masks.reduce((lanes, row, lane) => v128.loadLane(add(row, div(at, 4)), lanes, lane), factor as V128);
        findLargest((score, at) => f32x4.add(score, maskAt(at)));
      },
      () => findLargest((score) => score),
    );
    const total = code.local(f32x4.constant(0));
    code.loop(keys, (at) => {
      const weight = code.local(exponential(code, f32x4.sub(v128.load(add(scores, at)), largest)));
      code.store(add(scores, at), weight);
      total.set(f32x4.add(total, weight));
    });
    code.store(factors, f32x4.div(f32x4.constant(1), total));
  },
);

/** One task is one head of one sequence. The table of all scores is never held: only four queries' at a time. */
export const attention = kernel("attention", (code, job) => {
  const { headSize, queryStride, keyStride, valueStride } = job;
  const entry = code.local(add(job.sequences, mul(div(job.task, job.heads), 4 * SEQUENCE.words)));
  const [firstRow, length, mask, maskStride] = (["firstRow", "length", "mask", "maskStride"] as const).map((word) =>
    code.local(i32.load(entry, 4 * SEQUENCE[word])),
  );
  const headOffset = code.local(mul(rem(job.task, job.heads), headSize, 4));
  const at = (base: I32, stride: I32, row: I32 | 0): I32 => add(base, mul(add(firstRow, row), stride), headOffset);
  const outStride = code.local(mul(job.heads, headSize, 4));

  const [factors, scale, queryTile] = [0, 16, 64].map((offset) => code.local(add(job.scratch, offset)));
  const scores = code.local(add(queryTile, mul(packedBytes(headSize), TILE_ROWS)));
  const keyPanels = code.local(add(scores, mul(roundUp(length, PANEL_COLUMNS), 16)));
  const valuePanels = code.local(add(keyPanels, mul(roundUp(length, PANEL_COLUMNS), packedBytes(headSize))));
  const keyPanel = (key: I32): I32 => add(keyPanels, mul(key, packedBytes(headSize)));
  const valuePanel = (column: I32): I32 => add(valuePanels, mul(column, length, 4));
  const everyKey = { to: length, step: PANEL_COLUMNS };
  const everyColumn = { to: headSize, step: PANEL_COLUMNS };

  code.store(scale, job.scale);
  code.loop(everyKey, (key) => {
    const source = { from: at(job.keys, keyStride, key), stride: keyStride, depth: headSize, panel: keyPanel(key) };
    packTransposedPanel(code, source, sub(length, key));
  });
  code.loop(everyColumn, (column) => {
    const from = add(at(job.values, valueStride, 0), mul(column, 4));
    code.call(packPanel, { from, stride: valueStride, depth: length, panel: valuePanel(column) });
  });
  code.loop({ to: length, step: TILE_ROWS }, (row) => {
    const rows = code.local(sub(length, row));
    const from = at(job.queries, queryStride, row);
    code.call(interleaveRows, { from, stride: queryStride, rows, depth: headSize, to: queryTile, step: 16 });
    code.loop(everyKey, (key) =>
      code.call(scoreTile, {
        tile: queryTile,
        panel: keyPanel(key),
        depth: headSize,
        scores: add(scores, mul(key, 16)),
      }),
    );
    code.call(softmaxTile, { scores, length, scale, mask: add(mask, mul(row, maskStride)), maskStride, rows, factors });
    code.loop(everyColumn, (column) =>
      code.call(mixTile, {
        tile: scores,
        panel: valuePanel(column),
        depth: length,
        factors,
        out: add(at(job.out, outStride, row), mul(column, 4)),
        outStride,
        rows,
        columns: sub(headSize, column),
      }),
    );
  });
});
