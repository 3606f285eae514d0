// Operators that move elements without changing them.

import { elementCount } from "../onnx/graph.ts";
import { broadcastDims, broadcastStrides, sameDims, stridedCopy, stridesOf } from "./layout.ts";
import type { Operator } from "./operator.ts";

const Transpose: Operator = {
  required: 1,
  plan(node, [x], backend) {
    const axes = x.dims.map((_, axis) => axis);
    const order = node.ints("perm") ?? axes.toReversed();
    if (!sameDims(order.toSorted(), axes)) node.invalid(`has the order [${order}] for rank ${axes.length}`);
    const dims = order.map((axis) => x.dims[axis]);
    const outputs = [{ type: x.type, dims }];
    if (order.at(-1) !== axes.at(-1)) {
      return { outputs, run: ([address], [out]) => backend.tfjs.transpose({ address, dims: x.dims }, order, out) };
    }
    // Rows stay whole, and tfjs would move them an element at a time.
    const strides = stridesOf(x.dims);
    const copy = stridedCopy(
      backend,
      dims,
      order.map((axis) => strides[axis]),
      stridesOf(dims),
    );
    return { outputs, run: ([from], [to]) => copy(from, to) };
  },
};

const Slice: Operator = {
  required: 3,
  plan(node, [x, startList, endList, axisList, stepList], backend) {
    const [starts, ends] = [node.known(startList, "starts"), node.known(endList, "ends")];
    const [axes, steps] = [node.ints("axes", axisList), node.ints("steps", stepList)];
    const dims = [...x.dims];
    const strides = stridesOf(x.dims);
    let offset = 0;
    starts.forEach((start, at) => {
      const axis = node.axis(axes?.[at] ?? at, dims.length);
      const [size, step] = [dims[axis], steps?.[at] ?? 1];
      const highest = step > 0 ? size : size - 1;
      const clamp = (index: number, lowest: number) =>
        Math.min(Math.max(index < 0 ? index + size : index, lowest), highest);
      const first = clamp(start, 0);
      dims[axis] = Math.max(0, Math.ceil((clamp(ends[at], step > 0 ? 0 : -1) - first) / step));
      offset += first * strides[axis];
      strides[axis] *= step;
    });
    const copy = stridedCopy(backend, dims, strides, stridesOf(dims));
    return { outputs: [{ type: x.type, dims }], run: ([from], [to]) => copy(from + 4 * offset, to) };
  },
};

/** Each part's first byte, for parts that lie side by side along an axis. */
function partOffsets(sizes: number[], stride: number): number[] {
  let end = 0;
  return sizes.map((size) => 4 * stride * ((end += size) - size));
}

const sum = (sizes: number[]): number => sizes.reduce((total, size) => total + size, 0);

const Split: Operator = {
  required: 1,
  plan(node, [x, list], backend) {
    const axis = node.axis(node.int("axis", 0), x.dims.length);
    const even = Math.ceil(x.dims[axis] / node.outputCount);
    const sizes =
      node.ints("split", list) ??
      Array.from({ length: node.outputCount }, (_, at) => Math.min(even, x.dims[axis] - at * even));
    if (sum(sizes) !== x.dims[axis]) node.invalid(`cannot split ${x.dims[axis]} into [${sizes}]`);
    const strides = stridesOf(x.dims);
    const offsets = partOffsets(sizes, strides[axis]);
    const outputs = sizes.map((size) => ({ type: x.type, dims: x.dims.with(axis, size) }));
    const copies = outputs.map(({ dims }) => stridedCopy(backend, dims, strides, stridesOf(dims)));
    return { outputs, run: ([from], to) => to.forEach((part, at) => copies[at](from + offsets[at], part)) };
  },
};

const Concat: Operator = {
  required: 1,
  plan(node, inputs, backend) {
    const [{ type, dims: first }] = inputs;
    const axis = node.axis(node.int("axis"), first.length);
    if (inputs.some((x) => x?.type !== type || !sameDims(x.dims, first.with(axis, x.dims[axis])))) {
      node.invalid("has inputs that do not fit together");
    }
    const sizes = inputs.map((x) => x.dims[axis]);
    const dims = first.with(axis, sum(sizes));
    const strides = stridesOf(dims);
    const offsets = partOffsets(sizes, strides[axis]);
    const copies = inputs.map((x) => stridedCopy(backend, x.dims, stridesOf(x.dims), strides));
    return {
      outputs: [{ type, dims }],
      run: (from, [to]) => copies.forEach((copy, at) => copy(from[at], to + offsets[at])),
    };
  },
};

const Pad: Operator = {
  required: 2,
  plan(node, [x, padList, value, axisList], backend) {
    const pads = node.known(padList, "pads");
    if (node.string("mode", "constant") !== "constant") node.unsupported(`the mode ${node.string("mode", "")}`);
    if (axisList) node.unsupported("a list of axes");
    if (pads.some((pad) => pad < 0)) node.unsupported("negative pads");
    const [filler] = value ? node.known(value, "values") : [0];
    const dims = x.dims.map((size, axis) => pads[axis] + size + pads[x.dims.length + axis]);
    const strides = stridesOf(dims);
    const offset = 4 * sum(strides.map((stride, axis) => stride * pads[axis]));
    const copy = stridedCopy(backend, x.dims, stridesOf(x.dims), strides);
    return {
      outputs: [{ type: x.type, dims }],
      run([from], [to]) {
        backend.heap.view(x.type, to, elementCount(dims)).fill(filler);
        copy(from, to + offset);
      },
    };
  },
};

const Expand: Operator = {
  required: 2,
  plan(node, [x, shape], backend) {
    const dims = broadcastDims(node, x.dims, node.known(shape, "sizes"));
    const copy = stridedCopy(backend, dims, broadcastStrides(x.dims, dims), stridesOf(dims));
    return { outputs: [{ type: x.type, dims }], run: ([from], [to]) => copy(from, to) };
  },
};

const Tile: Operator = {
  required: 2,
  plan(node, [x, list], backend) {
    const repeats = node.known(list, "repeats");
    const strides = stridesOf(x.dims);
    // Each axis is two: the repeat, which reads the same elements, and the axis itself.
    const doubled = x.dims.flatMap((size, axis) => [repeats[axis], size]);
    const copy = stridedCopy(
      backend,
      doubled,
      strides.flatMap((stride) => [0, stride]),
      stridesOf(doubled),
    );
    const dims = x.dims.map((size, axis) => size * repeats[axis]);
    return { outputs: [{ type: x.type, dims }], run: ([from], [to]) => copy(from, to) };
  },
};

export const MOVEMENT: Record<string, Operator> = { Transpose, Slice, Split, Concat, Pad, Expand, Tile };
