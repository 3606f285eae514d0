// Matrix products on our kernels: how operands are packed, and how the work is cut into tasks.

import { INTEGER_PADDING, PANEL_COLUMNS, STRASSEN_PRODUCTS, TASK_ROWS } from "./abi.ts";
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

/** Each panel stays in the nearest cache while this many rows stream past it. */
const MOST_TASK_ROWS = 640;
/** Enough tasks for the threads to end together, yet none too short to be worth claiming. */
const TASKS_ACROSS = 48;
const SMALLEST_TASK_COST = 100_000;
/** Below this, summing the weights costs more than the eighth product saves. */
const FEWEST_STRASSEN_ROWS = 56;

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

/** How a product is computed: two kernels, the size of a packed row, and each thread's working space. */
function methodFor({ scales, depth }: PackedMatrix, rows: number) {
  if (!scales) return { pack: "packTiles", product: "linear", rowBytes: 4 * roundUp(depth, 4), scratch: 0 } as const;
  const rowBytes = 2 * roundUp(depth, INTEGER_PADDING);
  if (rows < FEWEST_STRASSEN_ROWS)
    return { pack: "quantizeTiles", product: "integerLinear", rowBytes, scratch: 0 } as const;
  return {
    pack: "quantizeStrassenTiles",
    product: "strassenLinear",
    rowBytes: (rowBytes * STRASSEN_PRODUCTS) / 4,
    // Two tiles, or else half a panel and each row's sums.
    scratch: TASK_ROWS * rowBytes + MOST_TASK_ROWS * STRASSEN_PRODUCTS * 16,
  } as const;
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
  const { panels, bias, scales: columnScales = 0, depth, columns } = matrix;
  const { pack, product, rowBytes, scratch } = methodFor(matrix, rows);
  const paddedRows = roundUp(rows, TASK_ROWS);
  const rowsPerTask = roundUp(rows / Math.ceil(rows / MOST_TASK_ROWS), TASK_ROWS);
  const columnsPerTask = roundUp(
    Math.max(columns / TASKS_ACROSS, SMALLEST_TASK_COST / (rowsPerTask * depth)),
    INTEGER_PADDING,
  );
  const tasks = Math.ceil(rows / rowsPerTask) * Math.ceil(columns / columnsPerTask);

  backend.heap.borrow(paddedRows * (rowBytes + 4), (tiles) => {
    const packing = { x, tiles, rowScales: tiles + paddedRows * rowBytes, rows, depth };
    backend.run(pack, packing, { tasks: rowTasks(rows), cost: 16 * rows * depth, scratch });
    const weights = { panels, bias, columnScales, columns };
    const operands = { ...packing, ...weights, out, rowsPerTask, columnsPerTask, gelu: Number(gelu) };
    backend.run(product, operands, { tasks, cost: rows * depth * columns, scratch });
  });
}
