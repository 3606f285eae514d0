import {
  multiply,
  packBytes,
  type PackedMatrix,
  packFloats,
  paddedColumns,
  panelBytes,
} from "../../backend/products.ts";
import { elementCount, type Weight } from "../../onnx/graph.ts";
import { stackedRows } from "../layout.ts";
import type { Loader, Operator, Planner } from "../operator.ts";

/** A value for each column, padded with zeros. */
async function keepColumns(loader: Loader, columns: number, weight: Weight | undefined): Promise<number> {
  const address = loader.keep(4 * paddedColumns(columns));
  loader.backend.heap.view("float32", address, paddedColumns(columns)).fill(0);
  if (weight) await loader.copy(weight, address);
  return address;
}

/** x, weights, scales (if the weights are 8-bit), bias. Only the packed weights are kept. */
export const Linear: Operator = {
  required: 2,
  async load(node, [weights = node.invalid("has no weights"), scales, bias], loader) {
    const { backend } = loader;
    const transposed = node.int("transposed") === 1;
    const [depth, columns] = transposed ? weights.dims.toReversed() : weights.dims;
    const panels = loader.keep(panelBytes({ depth, columns }, scales ? "int8" : "float32"));
    const matrix: PackedMatrix = { depth, columns, panels, bias: 0 };
    const stored = backend.heap.allocate(weights.bytes.size);
    try {
      await loader.copy(weights, stored);
      if (scales) packBytes(backend, stored, matrix);
      else packFloats(backend, stored, matrix, transposed);
    } finally {
      backend.heap.free(stored);
    }
    if (scales) matrix.scales = await keepColumns(loader, columns, scales);
    matrix.bias = await keepColumns(loader, columns, bias);
    return planLinear(matrix, node.int("gelu", 0) === 1);
  },
};

/** Apart from `load`, so that the plan's closure does not keep the weights' files alive. */
function planLinear(matrix: PackedMatrix, gelu: boolean): Planner {
  return (node, [x], backend) => {
    if (x.dims.at(-1) !== matrix.depth) node.invalid(`cannot multiply [${x.dims}] by ${matrix.depth} rows`);
    return {
      outputs: [{ type: "float32", dims: x.dims.with(-1, matrix.columns) }],
      runStacked: ([input], [out], batch) => multiply(backend, input, stackedRows(batch), matrix, out, gelu),
    };
  };
}

/** x times a matrix that is known only at run time, such as a call's type vectors. */
export const Product: Operator = {
  required: 2,
  plan(node, [x, weights], backend) {
    const transposed = node.int("transposed") === 1;
    const [depth, columns] = transposed ? weights.dims.toReversed() : weights.dims;
    if (x.dims.at(-1) !== depth || depth === 0) node.invalid(`cannot multiply [${x.dims}] by ${depth} rows`);
    const biasBytes = 4 * paddedColumns(columns);
    return {
      outputs: [{ type: "float32", dims: x.dims.with(-1, columns) }],
      run: ([input, stored], [out]) =>
        backend.heap.borrow(biasBytes + panelBytes({ depth, columns }, "float32"), (bias) => {
          const matrix = { depth, columns, bias, panels: bias + biasBytes };
          backend.heap.bytes.fill(0, bias, matrix.panels);
          packFloats(backend, stored, matrix, transposed);
          multiply(backend, input, elementCount(x.dims) / depth, matrix, out);
        }),
    };
  },
};
