// One level of Strassen's method for integer products: seven half-size products where there were eight. Integer sums
// are exact, even where they wrap, so the result is that of integer-linear.ts bit for bit.
//
// The left operand's quarters are two tiles by two halves of the depth; the right's are two halves by two panels.

import { PANEL_COLUMNS, STRASSEN_PRODUCTS, TASK_ROWS, TILE_ROWS } from "../src/backend/abi.ts";
import { kernel, routine } from "./assembler.ts";
import { add, div, type I32, i16x8, i32x4, mul, range, sub, type V128, v128 } from "./instructions.ts";
import { BYTES, paddedDepth, quantizeTile, scalingAt, storeScaledTile } from "./integer-linear.ts";
import { type Arithmetic, computeBlock, HALVES, multiplyTile } from "./product.ts";

/** Terms to add, and then one to subtract. Quarters count 0 and 1 along the top, and 2 and 3 along the bottom. */
interface Sum {
  plus: number[];
  minus?: number;
}

const PRODUCTS: { left: Sum; right: Sum }[] = [
  { left: { plus: [0, 3] }, right: { plus: [0, 3] } },
  { left: { plus: [2, 3] }, right: { plus: [0] } },
  { left: { plus: [0] }, right: { plus: [1], minus: 3 } },
  { left: { plus: [3] }, right: { plus: [2], minus: 0 } },
  { left: { plus: [0, 1] }, right: { plus: [3] } },
  { left: { plus: [2], minus: 0 }, right: { plus: [0, 1] } },
  { left: { plus: [1], minus: 3 }, right: { plus: [2, 3] } },
];
/** The result's quarters, from the products. */
const QUARTERS: Sum[] = [
  { plus: [0, 3, 6], minus: 4 },
  { plus: [2, 4] },
  { plus: [1, 3] },
  { plus: [0, 2, 5], minus: 1 },
];

const SHORTS: Arithmetic = { ...BYTES, vectorBytes: 16, load: v128.load };
const SUMS_BYTES = TILE_ROWS * PANEL_COLUMNS * 4;

function combine({ plus, minus }: Sum, lanes: typeof i16x8, term: (index: number) => V128): V128 {
  const total = plus.map(term).reduce((a, b) => lanes.add(a, b));
  return minus === undefined ? total : lanes.sub(total, term(minus));
}

/** The left operand is stored [product][group of 8 rows][half a tile]. */
function halfTileAt(tiles: I32, depth: I32, rows: I32, product: number, group: I32): I32 {
  const groups = div(add(rows, TASK_ROWS - 1), TASK_ROWS);
  return add(tiles, mul(add(mul(groups, product), group), depth, 4));
}

export const quantizeStrassenTiles = kernel("quantizeStrassenTiles", (code, job) => {
  const { x, rows, task, scratch } = job;
  const depth = code.local(paddedDepth(job.depth));
  const halfBytes = code.local(mul(depth, 4));
  for (const half of HALVES) {
    const row = add(mul(task, TASK_ROWS), half * TILE_ROWS);
    const [tile, scales] = [add(scratch, mul(halfBytes, 2 * half)), add(job.rowScales, mul(row, 4))];
    code.call(quantizeTile, { x, row, rows, depth: job.depth, tile, scales });
  }
  const targets = PRODUCTS.map((_, product) => code.local(halfTileAt(job.tiles, depth, rows, product, task)));
  code.loop({ to: halfBytes, step: 16 }, (at) => {
    const quarters = range(4).map((quarter) => code.local(v128.load(add(scratch, mul(halfBytes, quarter), at))));
    PRODUCTS.forEach(({ left }, product) =>
      code.store(
        add(targets[product], at),
        combine(left, i16x8, (index) => quarters[index]),
      ),
    );
  });
});

const multiplyHalves = routine(
  "multiplyHalves",
  ["tile", "panel", "steps", "sums"],
  (code, { tile, panel, steps, sums }) => {
    multiplyTile(code, SHORTS, tile, panel, steps)
      .flat()
      .forEach((sum, at) => code.store(sums, sum, 16 * at));
  },
);

/** Sums of weights need nine bits, so they are formed here, for all of a block's rows, and never stored. */
const rightOperands = PRODUCTS.map(({ right }, product) =>
  routine(`rightOperand${product}`, ["panels", "depth", "to"], (code, { panels, depth, to }) => {
    const quarterBytes = code.local(mul(depth, 4));
    const quarters = [0, 2, 1, 3].map((place) => code.local(add(panels, mul(quarterBytes, place))));
    code.loop({ to: quarterBytes, step: 32 }, (at) => {
      for (const next of range(4)) {
        code.store(
          to,
          combine(right, i16x8, (index) => v128.loadWidened(add(quarters[index], at), 8 * next)),
          16 * next,
        );
      }
      to.set(add(to, 64));
    });
  }),
);

const storeQuarters = QUARTERS.map((quarter, index) =>
  routine(
    `storeQuarter${index}`,
    ["sums", "rowScales", "columnScales", "bias", "out", "outStride", "rows", "columns"],
    (code, { sums, ...rest }) => {
      const totals = range(TILE_ROWS).map((row) =>
        HALVES.map((half) =>
          combine(quarter, i32x4, (product) => v128.load(sums, product * SUMS_BYTES + 32 * row + 16 * half)),
        ),
      );
      storeScaledTile(code, rest, rest, totals);
    },
  ),
);

export const strassenLinear = kernel("strassenLinear", (code, job) => {
  const depth = code.local(paddedDepth(job.depth));
  const operand = job.scratch;
  computeBlock(code, job, (block) => {
    const everyGroup = { ...block.rows, step: TASK_ROWS };
    const sumsAt = (row: I32): I32 =>
      add(operand, mul(depth, 8), mul(div(sub(row, block.rows.from), TASK_ROWS), STRASSEN_PRODUCTS * SUMS_BYTES));
    code.loop({ ...block.columns, step: 2 * PANEL_COLUMNS }, (column) => {
      rightOperands.forEach((formOperand, product) => {
        code.call(formOperand, { panels: add(job.panels, mul(column, depth)), depth, to: operand });
        code.loop(everyGroup, (row) =>
          code.call(multiplyHalves, {
            tile: halfTileAt(job.tiles, depth, job.rows, product, div(row, TASK_ROWS)),
            panel: operand,
            steps: div(depth, 4),
            sums: add(sumsAt(row), product * SUMS_BYTES),
          }),
        );
      });
      code.loop(everyGroup, (row) =>
        storeQuarters.forEach((storeQuarter, quarter) => {
          const [top, left] = [add(row, (quarter >> 1) * TILE_ROWS), add(column, (quarter & 1) * PANEL_COLUMNS)];
          code.call(storeQuarter, { sums: sumsAt(row), ...scalingAt(job, top, left), ...block.target(top, left) });
        }),
      );
    });
  });
});
