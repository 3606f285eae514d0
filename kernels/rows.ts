// Kernels that pick, combine or move whole rows. Their callers have checked the indices.

import { type Code, kernel } from "./assembler.ts";
import { applyGelu } from "./gelu.ts";
import { add, div, f32, f32x4, type I32, i32, i32x4, less, mul, select, sub, v128 } from "./instructions.ts";
import { eachTaskRow, eachVector, rowAddress } from "./vectors.ts";

function copyRow(code: Code, from: I32, to: I32, width: I32): void {
  eachVector(code, width, (lanes) => lanes.store(to, lanes.load(from)));
}

/** Moves 32-bit elements. Strides are in bytes. memory.copy is slow on shared memory, and on short rows. */
export const copyRows = kernel("copyRows", (code, { from, fromStride, to, toStride, rows, width }) => {
  code.loop({ to: rows }, (row) =>
    copyRow(code, code.local(add(from, mul(row, fromStride))), code.local(add(to, mul(row, toStride))), width),
  );
});

/** Rows of an embedding table, which is of floats or, with `scales`, of bytes. */
export const lookUp = kernel("lookUp", (code, { table, scales, indices, out, rows, width, tableRows, task }) => {
  eachTaskRow(code, task, rows, (row) => {
    const index = code.local(i32.load(add(indices, mul(row, 4))));
    index.set(select(less(index, 0), add(index, tableRows), index));
    const to = rowAddress(code, out, row, width);
    code.when(
      scales,
      () => {
        const from = code.local(add(table, mul(index, width)));
        const scale = code.local(v128.loadSplat(add(scales, mul(index, 4))));
        eachVector(code, width, (lanes) => {
          const values = i32x4.widenLow(v128.loadWidened(add(from, div(lanes.at, 4))));
          lanes.store(to, f32x4.mul(f32x4.from(values), scale));
        });
      },
      () => copyRow(code, rowAddress(code, table, index, width), to, width),
    );
  });
});

/** gelu(starts[first] + ends[last] + (sums[last] - sumsBefore[first]) / count + widths[last - first]) */
export const spanPool = kernel("spanPool", (code, job) => {
  const { width } = job;
  eachTaskRow(code, job.task, job.rows, (row) => {
    const [first, last] = [job.first, job.last].map((base) => code.local(i32.load(add(base, mul(row, 4)))));
    const [start, before] = [job.starts, job.sumsBefore].map((base) => rowAddress(code, base, first, width));
    const [end, sum] = [job.ends, job.sums].map((base) => rowAddress(code, base, last, width));
    const widthVector = rowAddress(code, job.widths, sub(last, first), width);
    const out = rowAddress(code, job.out, row, width);
    const share = code.local(f32x4.splat(f32.div(f32.constant(1), f32.from(add(sub(last, first), 1)))));
    eachVector(code, width, (lanes) => {
      const edges = f32x4.add(lanes.load(start), lanes.load(end));
      const withMean = code.multiplyAdd(f32x4.sub(lanes.load(sum), lanes.load(before)), share, edges);
      lanes.store(out, f32x4.add(withMean, lanes.load(widthVector)));
    });
    code.call(applyGelu, { x: out, out, count: width });
  });
});
