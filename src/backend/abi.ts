// What the kernels (kernels/) and their callers agree on.

/** An output tile is 4 rows by 8 columns: 8 sums, 2 weights, 4 inputs and a product fill V8's 15 registers. */
export const TILE_ROWS = 4;
export const PANEL_COLUMNS = 8;
/** Integer matrices are padded to this in both directions, so that their halves are whole vectors and panels. */
export const INTEGER_PADDING = 16;
/** Kernels load whole vectors, and so read this far past the end of a buffer. */
export const SLACK_BYTES = 64;
/** The rows in one task of a row-by-row kernel. */
export const TASK_ROWS = 2 * TILE_ROWS;
export const STRASSEN_PRODUCTS = 7;

const int = "i32";
const float = "f32";
/** `rowsPerTask` by `columnsPerTask` outputs make a task. `bias` is padded to whole panels. */
const product = {
  tiles: int,
  panels: int,
  bias: int,
  out: int,
  rows: int,
  depth: int,
  columns: int,
  rowsPerTask: int,
  columnsPerTask: int,
  gelu: int,
} as const;
const quantizing = { x: int, tiles: int, rowScales: int, rows: int, depth: int } as const;
const integerProduct = { ...product, rowScales: int, columnScales: int } as const;

/** Each kernel's arguments, in their order in memory. An address of 0 is an absent operand. */
export const KERNEL_ARGUMENTS = {
  packTiles: { x: int, tiles: int, rows: int, depth: int },
  packPanels: { weights: int, panels: int, depth: int, columns: int, transposed: int },
  linear: product,
  quantizeTiles: quantizing,
  packIntegerPanels: { weights: int, panels: int, depth: int, columns: int },
  integerLinear: integerProduct,
  quantizeStrassenTiles: quantizing,
  strassenLinear: integerProduct,
  attention: {
    queries: int,
    keys: int,
    values: int,
    queryStride: int,
    keyStride: int,
    valueStride: int,
    out: int,
    sequences: int,
    heads: int,
    headSize: int,
    scale: float,
  },
  layerNorm: { x: int, skip: int, gain: int, bias: int, out: int, rows: int, width: int, epsilon: float },
  gelu: { x: int, out: int, count: int },
  maxout: { x: int, out: int, count: int, pieces: int },
  transitionStep: { table: int, context: int, shift: int, bias: int, out: int, slots: int, count: int, pieces: int },
  lookUp: { table: int, scales: int, indices: int, out: int, rows: int, width: int, tableRows: int },
  spanPool: {
    starts: int,
    ends: int,
    sums: int,
    sumsBefore: int,
    widths: int,
    first: int,
    last: int,
    out: int,
    rows: int,
    width: int,
  },
  copyRows: { from: int, fromStride: int, to: int, toStride: int, rows: int, width: int },
} as const;

export type KernelName = keyof typeof KERNEL_ARGUMENTS;
export type KernelArguments<Name extends KernelName> = Record<keyof (typeof KERNEL_ARGUMENTS)[Name], number>;
export const KERNEL_NAMES = Object.keys(KERNEL_ARGUMENTS) as KernelName[];
export const ARGUMENT_BYTES = 64;

/** The words of one entry in attention's table of sequences. */
export const SEQUENCE = { firstRow: 0, length: 1, mask: 2, maskStride: 3, words: 4 } as const;

/** Byte offsets in the block through which threads share a job. Contended words have their own cache lines. */
export const CONTROL = {
  /** The pool's generation in the top byte, and the number of unclaimed tasks below it. */
  tickets: 0,
  unfinished: 64,
  kernel: 128,
  tasks: 132,
  threads: 136,
  scratch: 140,
  scratchStride: 144,
  arguments: 192,
  /** A word for each thread, set while it serves. */
  serving: 192 + ARGUMENT_BYTES,
} as const;
export const TICKET_MASK = 0xff_ffff;
