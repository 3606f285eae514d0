// Operators that read, make or change a shape, and move no element.

import { elementCount } from "../onnx/graph.ts";
import { copyElements } from "./layout.ts";
import type { Dims, NodeReader, Operator, Value } from "./operator.ts";

function view(required: number, reshape: (node: NodeReader, inputs: readonly Value[]) => Dims): Operator {
  return {
    required,
    isView: true,
    plan(node, inputs, backend) {
      const [x] = inputs;
      const dims = reshape(node, inputs);
      if (elementCount(dims) !== elementCount(x.dims)) node.invalid(`cannot turn [${x.dims}] into [${dims}]`);
      return {
        outputs: [{ type: x.type, dims }],
        run([from], [to]) {
          if (from !== to) copyElements(backend, from, to, elementCount(dims));
        },
      };
    },
  };
}

const Reshape = view(2, (node, [x, shape]) => {
  const keepsZeros = node.int("allowzero", 0) === 1;
  const dims = node.known(shape, "sizes").map((size, axis) => (size === 0 && !keepsZeros ? x.dims[axis] : size));
  const rest = elementCount(dims.filter((size) => size !== -1));
  return dims.map((size) => (size === -1 ? elementCount(x.dims) / rest : size));
});

const Flatten = view(1, (node, [x]) => {
  const axis = node.int("axis", 1);
  return [elementCount(x.dims.slice(0, axis)), elementCount(x.dims.slice(axis))];
});

const Squeeze = view(1, (node, [x, list]) => {
  const axes = node.ints("axes", list)?.map((axis) => node.axis(axis, x.dims.length));
  return x.dims.filter((size, axis) => (axes ? !axes.includes(axis) : size !== 1));
});

const Unsqueeze = view(1, (node, [x, list]) => {
  const added = node.ints("axes", list) ?? node.invalid("has no axes");
  const rank = x.dims.length + added.length;
  const axes = added.map((axis) => node.axis(axis, rank));
  let next = 0;
  return Array.from({ length: rank }, (_, axis) => (axes.includes(axis) ? 1 : x.dims[next++]));
});

const Shape: Operator = {
  required: 1,
  plan(node, [x]) {
    const data = Int32Array.from(x.dims.slice(node.int("start", 0), node.int("end", x.dims.length)));
    return { outputs: [{ type: "int32", dims: [data.length], data }] };
  },
};

/** The runtime turns the `value` attribute into a second input. */
const ConstantOfShape: Operator = {
  required: 1,
  plan(node, [shape, value], { heap }) {
    const dims = node.known(shape, "sizes");
    const type = value?.type ?? "float32";
    const [filler] = value ? node.known(value, "values") : [0];
    return {
      outputs: [{ type, dims }],
      run: (_, [out]) => void heap.view(type, out, elementCount(dims)).fill(filler),
    };
  },
};

const Range: Operator = {
  required: 3,
  plan(node, inputs, { heap }) {
    const [start, end, step] = inputs.map((input) => node.known(input, "bounds")[0]);
    const count = Math.max(0, Math.ceil((end - start) / step));
    const { type } = inputs[0];
    return {
      outputs: [{ type, dims: [count] }],
      run(_, [address]) {
        const out = heap.view(type, address, count);
        for (let at = 0; at < count; at++) out[at] = start + at * step;
      },
    };
  },
};

export const SHAPES: Record<string, Operator> = {
  Identity: view(1, (_, [x]) => x.dims),
  Reshape,
  Flatten,
  Squeeze,
  Unsqueeze,
  Shape,
  ConstantOfShape,
  Range,
};
