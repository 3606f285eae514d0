import type { Backend } from "../backend/device.ts";
import type { Address } from "../backend/heap.ts";
import type { Operand, ReduceKernel } from "../backend/tfjs.ts";
import { elementCount } from "../onnx/graph.ts";
import { aroundAxis, broadcastDims, sameDims } from "./layout.ts";
import type { Operator } from "./operator.ts";

/** tfjs reduces only the last axis, so this calls `use` with [kept, reduced], transposed if need be. */
function withAxesLast(backend: Backend, x: Operand, axes: number[], use: (rows: Operand) => void): void {
  const kept = x.dims.map((_, axis) => axis).filter((axis) => !axes.includes(axis));
  const dims = [kept, axes].map((part) => elementCount(part.map((axis) => x.dims[axis])));
  if (kept.every((axis, at) => axis === at)) return use({ address: x.address, dims });
  backend.heap.borrow(4 * elementCount(dims), (address) => {
    backend.tfjs.transpose(x, [...kept, ...axes], address);
    use({ address, dims });
  });
}

function reduction(kernel: ReduceKernel): Operator {
  return {
    required: 1,
    plan(node, [x, list], backend) {
      node.expectFloats(x);
      const listed = node.ints("axes", list)?.map((axis) => node.axis(axis, x.dims.length)) ?? [];
      const takesAll = listed.length === 0 && node.int("noop_with_empty_axes", 0) === 0;
      const axes = x.dims.map((_, axis) => axis).filter((axis) => takesAll || listed.includes(axis));
      if (axes.some((axis) => x.dims[axis] === 0)) node.unsupported("an empty axis");
      const dims = x.dims.flatMap((size, axis) => (!axes.includes(axis) ? [size] : node.int("keepdims", 1) ? [1] : []));
      return {
        outputs: [{ type: "float32", dims }],
        run: ([address], [out]) =>
          withAxesLast(backend, { address, dims: x.dims }, axes, (rows) => backend.tfjs.reduce(kernel, rows, out)),
      };
    },
  };
}

const Softmax: Operator = {
  required: 1,
  plan(node, [x], backend) {
    node.expectFloats(x);
    // Before opset 13, all the axes from this one on count as one.
    const axis = node.axis(node.int("axis", node.opset < 13 ? 1 : -1), x.dims.length);
    if (node.opset >= 13 && axis !== x.dims.length - 1) node.unsupported("an axis other than the last");
    const dims = [elementCount(x.dims.slice(0, axis)), elementCount(x.dims.slice(axis))];
    return {
      outputs: [{ type: "float32", dims: x.dims }],
      run: ([address], [out]) => backend.tfjs.softmax({ address, dims }, out),
    };
  },
};

const LayerNormalization: Operator = {
  required: 2,
  plan(node, [x, gain, bias], { heap, tfjs }) {
    node.expectFloats(x, gain, bias);
    const axis = node.axis(node.int("axis", -1), x.dims.length);
    if (!sameDims(broadcastDims(node, x.dims, gain.dims, bias?.dims ?? []), x.dims))
      node.invalid("has too large a gain or bias");
    const [rows, width] = [elementCount(x.dims.slice(0, axis)), elementCount(x.dims.slice(axis))];
    const epsilon = node.float("epsilon", 1e-5);
    const table = (address: Address): Operand => ({ address, dims: [rows, width] });
    return {
      outputs: [{ type: "float32", dims: x.dims }],
      run: ([input, gains, biases], [out]) =>
        heap.borrow(4 * (rows * width + rows + 1), (squares) => {
          const moment = { address: squares + 4 * rows * width, dims: [rows, 1] };
          const floor = { address: moment.address + 4 * rows, dims: [] };
          const result = { address: out, dims: x.dims };
          heap.floats[floor.address >>> 2] = epsilon;
          tfjs.reduce("Mean", table(input), moment.address);
          tfjs.binary("Sub", table(input), moment, table(out));
          tfjs.binary("Multiply", table(out), table(out), table(squares));
          tfjs.reduce("Mean", table(squares), moment.address);
          tfjs.binary("Add", moment, floor, moment);
          tfjs.unary("Sqrt", moment, moment.address);
          tfjs.binary("RealDiv", table(out), moment, table(out));
          tfjs.binary("Multiply", result, { address: gains, dims: gain.dims }, result);
          if (bias) tfjs.binary("Add", result, { address: biases, dims: bias.dims }, result);
        }),
    };
  },
};

const CumSum: Operator = {
  required: 2,
  plan(node, [x, axis], { heap }) {
    if (node.int("exclusive", 0) || node.int("reverse", 0)) node.unsupported("an exclusive or reversed sum");
    const [outer, size, inner] = aroundAxis(x.dims, node.axis(node.known(axis, "axes")[0], x.dims.length));
    const block = size * inner;
    return {
      outputs: [{ type: x.type, dims: x.dims }],
      run([from], [to]) {
        const out = heap.view(x.type, to, outer * block);
        out.set(heap.view(x.type, from, out.length));
        for (let start = 0; start < out.length; start += block) {
          for (let at = start + inner; at < start + block; at++) out[at] += out[at - inner];
        }
      },
    };
  },
};

export const REDUCTIONS: Record<string, Operator> = {
  ReduceMax: reduction("Max"),
  ReduceMean: reduction("Mean"),
  ReduceSum: reduction("Sum"),
  Softmax,
  LayerNormalization,
  CumSum,
};
