// What the float and integer matrix products share. The left operand is packed as tiles, [depth][4 rows], and the
// right as panels, [depth][8 columns], so that the inner loop reads both in order.

import { PANEL_COLUMNS, TILE_ROWS } from "../src/backend/abi.ts";
import type { Code } from "./assembler.ts";
import { applyGelu } from "./gelu.ts";
import { add, div, equal, f32x4, less, min, mul, range, rem, sub, v128 } from "./instructions.ts";
import type { I32, V128 } from "./instructions.ts";
import { storeFirst } from "./vectors.ts";

export const HALVES = [0, 1];
const UNROLLED_STEPS = 8;

export interface Arithmetic {
  /** The bytes of one panel vector in memory. */
  vectorBytes: number;
  load(address: I32, offset: number): V128;
  accumulate(code: Code, sum: V128, input: V128, weight: V128): V128;
}

/**
 * The inner loop: a tile times a panel, as sums[row][half]. Every unrolled step keeps its exit, or V8 would schedule
 * all the loads first and spill. `left` moves at every step, since Node 20 spends a register on each splat's offset.
 */
export function multiplyTile(code: Code, arithmetic: Arithmetic, tile: I32, panel: I32, steps: I32): V128[][] {
  const { vectorBytes } = arithmetic;
  const sums = range(TILE_ROWS).map(() => HALVES.map(() => code.local(f32x4.constant(0))));
  const [left, right] = [code.local(tile), code.local(panel)];
  const end = code.local(add(tile, mul(steps, 16)));
  code.until((exitIf) => {
    for (const step of range(UNROLLED_STEPS)) {
      const weights = HALVES.map((half) => code.local(arithmetic.load(right, (2 * step + half) * vectorBytes)));
      sums.forEach((rowSums, row) => {
        const input = code.local(v128.loadSplat(left, 4 * row));
        rowSums.forEach((sum, half) => sum.set(arithmetic.accumulate(code, sum, input, weights[half])));
      });
      left.set(add(left, 16));
      exitIf(equal(left, end));
    }
    right.set(add(right, 2 * UNROLLED_STEPS * vectorBytes));
  });
  return sums;
}

/** Where a tile goes. `rows` and `columns` count what is left of the matrix, which may be less than a tile. */
export type Target = Record<"out" | "outStride" | "rows" | "columns", I32>;

export function storeTile(code: Code, { out, outStride, rows, columns }: Target, values: V128[][]): void {
  values.forEach((halves, row) =>
    code.when(less(row, rows), () =>
      halves.forEach((value, half) =>
        storeFirst(code, add(out, mul(outStride, row), 16 * half), value, sub(columns, 4 * half)),
      ),
    ),
  );
}

type Job = Record<"task" | "out" | "rows" | "columns" | "rowsPerTask" | "columnsPerTask" | "gelu", I32>;

/** The part of the output that one task computes. */
export interface Block {
  rows: { from: I32; to: I32 };
  columns: { from: I32; to: I32 };
  target(row: I32, column: I32): Target;
}

/** Computes a task's block, and applies the activation while the block is still in the cache. */
export function computeBlock(code: Code, job: Job, compute: (block: Block) => void): void {
  const across = code.local(div(add(job.columns, job.columnsPerTask, -1), job.columnsPerTask));
  const extent = (index: I32, size: I32, limit: I32) => {
    const from = code.local(mul(index, size));
    return { from, to: code.local(min(limit, add(from, size))) };
  };
  const rows = extent(div(job.task, across), job.rowsPerTask, job.rows);
  const columns = extent(rem(job.task, across), job.columnsPerTask, job.columns);
  const outStride = code.local(mul(job.columns, 4));
  const target = (row: I32, column: I32): Target => ({
    out: add(job.out, mul(row, outStride), mul(column, 4)),
    outStride,
    rows: sub(rows.to, row),
    columns: sub(columns.to, column),
  });
  compute({ rows, columns, target });
  code.when(job.gelu, () =>
    code.loop(rows, (row) => {
      const { out, columns: count } = target(row, columns.from);
      code.call(applyGelu, { x: out, out, count });
    }),
  );
}

export function eachTile(code: Code, block: Block, body: (row: I32, column: I32) => void): void {
  code.loop({ ...block.columns, step: PANEL_COLUMNS }, (column) =>
    code.loop({ ...block.rows, step: TILE_ROWS }, (row) => body(row, column)),
  );
}
