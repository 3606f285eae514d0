import { PANEL_COLUMNS, TASK_ROWS, TILE_ROWS } from "../src/backend/abi.ts";
import { type Code, kernel, routine } from "./assembler.ts";
import { add, f32x4, type I32, less, min, mul, range, roundUp, sub, v128 } from "./instructions.ts";
import { type Arithmetic, computeBlock, eachTile, HALVES, multiplyTile, storeTile } from "./product.ts";
import { clampRow, transpose } from "./vectors.ts";

export const FLOATS: Arithmetic = {
  vectorBytes: 16,
  load: v128.load,
  accumulate: (code, sum, input, weight) => code.multiplyAdd(input, weight, sum),
};

/** The bytes that one row takes in a tile, or one column in a panel. */
export const packedBytes = (depth: I32): I32 => mul(roundUp(depth, 4), 4);

/** Interleaves four rows: element k of each goes to `to + k * step`. `rows` says how many are real. */
export const interleaveRows = routine(
  "interleaveRows",
  ["from", "stride", "rows", "depth", "to", "step"],
  (code, { from, stride, rows, depth, to, step }) => {
    const sources = range(4).map((row) => code.local(add(from, mul(clampRow(row, rows), stride))));
    code.loop({ to: mul(depth, 4), step: 16 }, (at) => {
      const loaded = sources.map((source) => v128.load(add(source, at)));
      for (const column of transpose(code, loaded)) {
        code.store(to, column);
        to.set(add(to, step));
      }
    });
  },
);

type PanelSource = Record<"from" | "stride" | "depth" | "panel", I32>;

/** Packs a panel from a matrix that is stored [columns, depth], with `columns` of them left. */
export function packTransposedPanel(code: Code, { from, stride, depth, panel }: PanelSource, columns: I32): void {
  for (const half of HALVES) {
    code.when(less(4 * half, columns), () =>
      code.call(interleaveRows, {
        from: add(from, mul(stride, 4 * half)),
        stride,
        rows: sub(columns, 4 * half),
        depth,
        to: add(panel, 16 * half),
        step: 32,
      }),
    );
  }
}

/** Packs a panel from a matrix that is stored [depth, columns]. */
export const packPanel = routine("packPanel", ["from", "stride", "depth", "panel"], (code, source) => {
  code.loop({ to: source.depth }, () => {
    for (const half of HALVES) code.store(source.panel, v128.load(source.from, 16 * half), 16 * half);
    source.from.set(add(source.from, source.stride));
    source.panel.set(add(source.panel, 32));
  });
});

/** One task is one panel. */
export const packPanels = kernel("packPanels", (code, { weights, panels, depth, columns, transposed, task }) => {
  const column = code.local(mul(task, PANEL_COLUMNS));
  const panel = code.local(add(panels, mul(column, packedBytes(depth))));
  const source = { from: add(weights, mul(column, depth, 4)), stride: mul(depth, 4), depth, panel };
  code.when(
    transposed,
    () => packTransposedPanel(code, source, sub(columns, column)),
    () => code.call(packPanel, { ...source, from: add(weights, mul(column, 4)), stride: mul(columns, 4) }),
  );
});

export const packTiles = kernel("packTiles", (code, { x, tiles, rows, depth, task }) => {
  const from = code.local(mul(task, TASK_ROWS));
  code.loop({ from, to: min(rows, add(from, TASK_ROWS)), step: TILE_ROWS }, (row) =>
    code.call(interleaveRows, {
      from: add(x, mul(row, depth, 4)),
      stride: mul(depth, 4),
      rows: sub(rows, row),
      depth,
      to: add(tiles, mul(row, packedBytes(depth))),
      step: 16,
    }),
  );
});

const linearTile = routine(
  "linearTile",
  ["tile", "panel", "depth", "bias", "out", "outStride", "rows", "columns"],
  (code, { tile, panel, depth, bias, ...target }) => {
    const sums = multiplyTile(code, FLOATS, tile, panel, depth);
    const biased = sums.map((halves) => halves.map((sum, half) => f32x4.add(sum, v128.load(bias, 16 * half))));
    storeTile(code, target, biased);
  },
);

/** Each output sums its products in order of depth, so it does not depend on the tile or task that it is in. */
export const linear = kernel("linear", (code, job) => {
  const lineBytes = code.local(packedBytes(job.depth));
  computeBlock(code, job, (block) =>
    eachTile(code, block, (row, column) =>
      code.call(linearTile, {
        tile: add(job.tiles, mul(row, lineBytes)),
        panel: add(job.panels, mul(column, lineBytes)),
        depth: job.depth,
        bias: add(job.bias, mul(column, 4)),
        ...block.target(row, column),
      }),
    ),
  );
});
