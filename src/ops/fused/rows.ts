// Fused operators that work a row at a time.

import type { Address } from "../../backend/heap.ts";
import { rowTasks } from "../../backend/products.ts";
import { elementCount } from "../../onnx/graph.ts";
import { checkIndices, sameDims, stackedRows } from "../layout.ts";
import type { Dims, Operator, Planner } from "../operator.ts";

/** x, gain, bias and perhaps a residual: the layer norm of x + residual, over the last axis. */
export const Norm: Operator = {
  required: 3,
  plan(node, [x, gains, , residual], backend) {
    const [width] = gains.dims;
    if (x.dims.at(-1) !== width || !sameDims((residual ?? x).dims, x.dims))
      node.invalid("has inputs that do not fit together");
    const epsilon = node.float("epsilon", 1e-5);
    return {
      outputs: [{ type: "float32", dims: x.dims }],
      runStacked([input, gain, bias, skip = 0], [out], batch) {
        const rows = stackedRows(batch);
        const job = { tasks: rowTasks(rows), cost: 16 * rows * width };
        backend.run("layerNorm", { x: input, skip, gain, bias, out, rows, width, epsilon }, job);
      },
    };
  },
};

/** The maximum over a short last axis. */
export const Maxout: Operator = {
  required: 1,
  plan(_, [x], backend) {
    const dims = x.dims.slice(0, -1);
    const [count, pieces] = [elementCount(dims), x.dims[dims.length]];
    return {
      outputs: [{ type: "float32", dims }],
      run: ([input], [out]) => backend.run("maxout", { x: input, out, count, pieces }),
    };
  },
};

/** table [rows, slots, count, pieces], context [slots], bias [count, pieces]. */
export const TransitionStep: Operator = {
  required: 3,
  plan(node, [features, indices, biases], backend) {
    const [rows, slots, count, pieces] = features.dims;
    if (!sameDims(indices.dims, [slots]) || !sameDims(biases.dims, [count, pieces]))
      node.invalid("has inputs that do not fit together");
    const shift = node.int("shift");
    const job = { tasks: 1, scratch: 4 * count * pieces };
    return {
      outputs: [{ type: "float32", dims: [count] }],
      run([table, context, bias], [out]) {
        checkIndices(node, backend.heap.view("int32", context, slots), -shift, rows - shift);
        backend.run("transitionStep", { table, context, shift, bias, out, slots, count, pieces }, job);
      },
    };
  },
};

/** indices, an 8-bit table and a scale for each row. The table stays 8-bit. */
export const Embedding: Operator = {
  required: 3,
  async load(node, [table = node.invalid("has no table"), scales = node.invalid("has no scales")], loader) {
    const addresses = [table, scales].map((weight) => loader.keep(weight.bytes.size));
    await loader.copy(table, addresses[0]);
    await loader.copy(scales, addresses[1]);
    return planEmbedding(addresses, table.dims);
  },
};

function planEmbedding([table, scales]: Address[], [tableRows, width]: Dims): Planner {
  return (node, [{ dims }], backend) => {
    const rows = elementCount(dims);
    return {
      outputs: [{ type: "float32", dims: [...dims, width] }],
      run([indices], [out]) {
        checkIndices(node, backend.heap.view("int32", indices, rows), -tableRows, tableRows);
        backend.run("lookUp", { table, scales, indices, out, rows, width, tableRows }, { tasks: rowTasks(rows) });
      },
    };
  };
}

/** Four tables [words, width], one [widths, width], and each span's first and last word. See the kernel. */
export const SpanPool: Operator = {
  required: 7,
  plan(node, inputs, backend) {
    const [words, width] = inputs[0].dims;
    const [widest] = inputs[4].dims;
    const [rows] = inputs[5].dims;
    const expected = [...Array<Dims>(4).fill([words, width]), [widest, width], [rows], [rows]];
    if (!inputs.every(({ dims }, at) => sameDims(dims, expected[at])))
      node.invalid("has inputs that do not fit together");
    return {
      outputs: [{ type: "float32", dims: [rows, width] }],
      run([starts, ends, sums, sumsBefore, widths, first, last], [out]) {
        const [firsts, lasts] = [first, last].map((address) => backend.heap.view("int32", address, rows));
        checkIndices(node, firsts, 0, words);
        checkIndices(node, lasts, 0, words);
        checkIndices(
          node,
          lasts.map((word, span) => word - firsts[span]),
          0,
          widest,
        );
        const job = { tasks: rowTasks(rows), cost: 16 * rows * width };
        backend.run("spanPool", { starts, ends, sums, sumsBefore, widths, first, last, out, rows, width }, job);
      },
    };
  },
};
