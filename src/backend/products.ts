// Matrix products on our kernels: how operands are packed, and how the work is cut into tasks.

import { INTEGER_PADDING, PANEL_COLUMNS, TASK_ROWS } from "./abi.ts";
import type { Backend } from "./device.ts";
import type { Address } from "./heap.ts";

export interface MatrixShape {
  depth: number;
  columns: number;
}

/** A right operand in panels. `bias` and `scales` hold `paddedColumns` floats; only 8-bit panels have scales. */
export interface PackedMatrix extends MatrixShape {
  panels: Address;
  bias: Address;
  scales?: Address;
}

/** A task's packed rows stay in the second-level cache while its panels pass through the first. */
const TASK_TILE_BYTES = 512 * 1024;
const COLUMNS_PER_TASK = 64;

export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;
export const rowTasks = (rows: number): number => Math.ceil(rows / TASK_ROWS);
export const paddedColumns = (columns: number): number => roundUp(columns, INTEGER_PADDING);

export function panelBytes({ depth, columns }: MatrixShape, type: "float32" | "int8"): number {
  return paddedColumns(columns) * (type === "int8" ? roundUp(depth, INTEGER_PADDING) : 4 * roundUp(depth, 4));
}

/** `weights` is [depth, columns], or [columns, depth] if `transposed`. */
export function packFloats(backend: Backend, weights: Address, matrix: PackedMatrix, transposed: boolean): void {
  const { panels, depth, columns } = matrix;
  const job = { tasks: Math.ceil(columns / PANEL_COLUMNS), cost: depth * columns };
  backend.run("packPanels", { weights, panels, depth, columns, transposed: Number(transposed) }, job);
}

/** `weights` is [depth, columns]. */
export function packBytes(backend: Backend, weights: Address, { panels, depth, columns }: PackedMatrix): void {
  const job = { tasks: paddedColumns(columns) / PANEL_COLUMNS, cost: depth * columns };
  backend.run("packIntegerPanels", { weights, panels, depth, columns }, job);
}

/** out = x · matrix + bias, then GELU if asked. x: [rows, depth]. */
export function multiply(
  backend: Backend,
  x: Address,
  rows: number,
  matrix: PackedMatrix,
  out: Address,
  gelu = false,
): void {
  if (rows === 0) return;
  const { panels, bias, scales, depth, columns } = matrix;
  const rowBytes = scales ? 2 * roundUp(depth, INTEGER_PADDING) : 4 * roundUp(depth, 4);
  const paddedRows = roundUp(rows, TASK_ROWS);
  const rowBlocks = Math.ceil((rows * rowBytes) / TASK_TILE_BYTES);
  const rowsPerTask = roundUp(rows / rowBlocks, TASK_ROWS);
  const columnsPerTask = COLUMNS_PER_TASK;
  const packing = { tasks: rowTasks(rows), cost: 16 * rows * depth };
  const job = {
    tasks: Math.ceil(rows / rowsPerTask) * Math.ceil(columns / columnsPerTask),
    cost: rows * depth * columns,
  };

  backend.heap.borrow(paddedRows * (rowBytes + 4), (tiles) => {
    const product = { tiles, panels, bias, out, rows, depth, columns, rowsPerTask, columnsPerTask, gelu: Number(gelu) };
    if (scales) {
      const rowScales = tiles + paddedRows * rowBytes;
      backend.run("quantizeTiles", { x, tiles, rowScales, rows, depth }, packing);
      backend.run("integerLinear", { ...product, rowScales, columnScales: scales }, job);
    } else {
      backend.run("packTiles", { x, tiles, rows, depth }, packing);
      backend.run("linear", product, job);
    }
  });
}
