// 8-bit weights with a scale per column, times 15-bit activations with a scale per row. Two neighbours in depth
// share each 32-bit lane, which is what the dot instruction wants.

import { INTEGER_PADDING, PANEL_COLUMNS, TASK_ROWS, TILE_ROWS } from "../src/backend/abi.ts";
import { type Code, kernel, routine } from "./assembler.ts";
import { add, and, div, f32, f32x4, i32x4, min, mul, range, roundUp, sub, v128 } from "./instructions.ts";
import type { I32, V128 } from "./instructions.ts";
import { type Arithmetic, computeBlock, eachTile, HALVES, multiplyTile, storeTile, type Target } from "./product.ts";
import { acrossLanes, clampRow, eachVector, firstLanes, ROUNDING_BIAS, rowAddress, transpose } from "./vectors.ts";

/** Half the 16-bit range, so that the sum of two activations fits too. */
const LARGEST_ACTIVATION = 16383;
/** A row whose magnitudes add up to this, times weights of at most 128, leaves 1% of 32 bits for rounding. */
const LARGEST_ROW_SUM = 0.99 * 2 ** 24;

export const BYTES: Arithmetic = {
  vectorBytes: 8,
  load: v128.loadWidened,
  accumulate: (_, sum, input, weight) => i32x4.add(sum, i32x4.dot(input, weight)),
};

export const paddedDepth = (depth: I32): I32 => roundUp(depth, INTEGER_PADDING);

/** One task is one panel. The padding repeats real weights, and meets activations of zero. */
export const packIntegerPanels = kernel("packIntegerPanels", (code, { weights, panels, depth, columns, task }) => {
  const column = code.local(mul(task, PANEL_COLUMNS));
  const panel = code.local(add(panels, mul(column, paddedDepth(depth))));
  const alternating = range(8).flatMap((lane) => [lane, 16 + lane]);
  code.loop({ to: paddedDepth(depth), step: 2 }, (k) => {
    const [even, odd] = HALVES.map((next) => add(weights, mul(clampRow(add(k, next), depth), columns), column));
    code.store(add(panel, mul(k, 8)), v128.shuffle(v128.loadLow64(even), v128.loadLow64(odd), alternating));
  });
});

const measureRow = routine("measureRow", ["x", "depth", "scale"], (code, { x, depth, scale }) => {
  const [largest, total] = [code.local(f32x4.constant(1e-30)), code.local(f32x4.constant(0))];
  eachVector(code, depth, (lanes) => {
    const size = code.local(lanes.real(f32x4.abs(lanes.load(x))));
    largest.set(f32x4.max(largest, size));
    total.set(f32x4.add(total, size));
  });
  const byLargest = f32.div(acrossLanes(code, f32x4.max, largest), f32.constant(LARGEST_ACTIVATION));
  const byTotal = f32.div(acrossLanes(code, f32x4.add, total), f32.constant(LARGEST_ROW_SUM));
  code.store(scale, f32.max(byLargest, byTotal));
});

/** Rounds the tile that starts at `row`, and stores its four scales. */
export const quantizeTile = routine(
  "quantizeTile",
  ["x", "row", "rows", "depth", "tile", "scales"],
  (code, { x, row, rows, depth, tile, scales }) => {
    const sources = range(TILE_ROWS).map((next) => rowAddress(code, x, clampRow(add(row, next), rows), depth));
    sources.forEach((source, next) => code.call(measureRow, { x: source, depth, scale: add(scales, 4 * next) }));
    const factors = sources.map((_, next) =>
      code.local(f32x4.div(f32x4.constant(1), v128.loadSplat(scales, 4 * next))),
    );
    const bias = code.local(f32x4.constant(ROUNDING_BIAS));
    const lowHalves = range(8).map((lane) => 2 * lane);
    const quantize = (k: I32, mask: (value: V128, half: number) => V128): void => {
      const rounded = sources.map((source, next) => {
        const address = code.local(add(source, mul(k, 4)));
        const [low, high] = HALVES.map((half) =>
          mask(code.multiplyAdd(v128.load(address, 16 * half), factors[next], bias), half),
        );
        return code.local(v128.shuffle(low, high, lowHalves));
      });
      transpose(code, rounded).forEach((pairs, pair) => code.store(add(tile, mul(k, 8)), pairs, 16 * pair));
    };
    const whole = code.local(and(depth, -8));
    code.loop({ to: whole, step: 8 }, (k) => quantize(k, (value) => value));
    code.loop({ from: whole, to: paddedDepth(depth), step: 8 }, (k) =>
      quantize(k, (value, half) => v128.and(value, firstLanes(sub(depth, add(k, 4 * half))))),
    );
  },
);

export const quantizeTiles = kernel("quantizeTiles", (code, { x, tiles, rowScales, rows, depth, task }) => {
  const from = code.local(mul(task, TASK_ROWS));
  code.loop({ from, to: min(rows, add(from, TASK_ROWS)), step: TILE_ROWS }, (row) => {
    const tile = add(tiles, mul(row, paddedDepth(depth), 2));
    code.call(quantizeTile, { x, row, rows, depth, tile, scales: add(rowScales, mul(row, 4)) });
  });
});

export type Scaling = Record<"rowScales" | "columnScales" | "bias", I32>;

export function storeScaledTile(code: Code, target: Target, scaling: Scaling, sums: V128[][]): void {
  const values = sums.map((halves, row) =>
    halves.map((sum, half) => {
      const scale = f32x4.mul(v128.loadSplat(scaling.rowScales, 4 * row), v128.load(scaling.columnScales, 16 * half));
      return f32x4.add(f32x4.mul(f32x4.from(sum), scale), v128.load(scaling.bias, 16 * half));
    }),
  );
  storeTile(code, target, values);
}

export function scalingAt(job: Scaling, row: I32, column: I32): Scaling {
  return {
    rowScales: add(job.rowScales, mul(row, 4)),
    columnScales: add(job.columnScales, mul(column, 4)),
    bias: add(job.bias, mul(column, 4)),
  };
}

const integerTile = routine(
  "integerTile",
  ["tile", "panel", "steps", "rowScales", "columnScales", "bias", "out", "outStride", "rows", "columns"],
  (code, { tile, panel, steps, ...rest }) => {
    storeScaledTile(code, rest, rest, multiplyTile(code, BYTES, tile, panel, steps));
  },
);

export const integerLinear = kernel("integerLinear", (code, job) => {
  const depth = code.local(paddedDepth(job.depth));
  computeBlock(code, job, (block) =>
    eachTile(code, block, (row, column) =>
      code.call(integerTile, {
        tile: add(job.tiles, mul(row, depth, 2)),
        panel: add(job.panels, mul(column, depth)),
        steps: div(depth, 2),
        ...scalingAt(job, row, column),
        ...block.target(row, column),
      }),
    ),
  );
});
