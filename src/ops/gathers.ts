// Operators that pick elements by index. A negative index counts from the end.

import { rowTasks } from "../backend/products.ts";
import { elementCount } from "../onnx/graph.ts";
import { aroundAxis, checkIndices, copyElements, eachOffset, stridesOf } from "./layout.ts";
import type { NodeReader, Operator, Value } from "./operator.ts";

function expectIndices(node: NodeReader, indices: Value): void {
  if (indices.type !== "int32") node.invalid("has indices that are not integers");
}

function fromStart(node: NodeReader, index: number, size: number): number {
  checkIndices(node, [index], -size, size);
  return index < 0 ? index + size : index;
}

const Gather: Operator = {
  required: 2,
  plan(node, [x, indexList], backend) {
    expectIndices(node, indexList);
    const axis = node.axis(node.int("axis", 0), x.dims.length);
    const [outer, tableRows, width] = aroundAxis(x.dims, axis);
    const rows = elementCount(indexList.dims);
    return {
      outputs: [{ type: x.type, dims: x.dims.toSpliced(axis, 1, ...indexList.dims) }],
      run([tables, indices], [outs]) {
        checkIndices(node, backend.heap.view("int32", indices, rows), -tableRows, tableRows);
        for (let at = 0; at < outer; at++) {
          const [table, out] = [tables + 4 * at * tableRows * width, outs + 4 * at * rows * width];
          backend.run("lookUp", { table, scales: 0, indices, out, rows, width, tableRows }, { tasks: rowTasks(rows) });
        }
      },
    };
  },
};

const GatherElements: Operator = {
  required: 2,
  plan(node, [x, indices], { heap }) {
    expectIndices(node, indices);
    const axis = node.axis(node.int("axis", 0), x.dims.length);
    const { dims } = indices;
    if (dims.length !== x.dims.length || dims.some((size, at) => at !== axis && size > x.dims[at])) {
      node.invalid("has inputs that do not fit together");
    }
    const strides = stridesOf(x.dims);
    return {
      outputs: [{ type: x.type, dims }],
      run: ([table, list], [out]) =>
        eachOffset(dims, [stridesOf(dims), strides.with(axis, 0)], ([place, line]) => {
          const index = fromStart(node, heap.ints[(list >>> 2) + place], x.dims[axis]);
          heap.ints[(out >>> 2) + place] = heap.ints[(table >>> 2) + line + index * strides[axis]];
        }),
    };
  },
};

const GatherND: Operator = {
  required: 2,
  plan(node, [x, indices], backend) {
    expectIndices(node, indices);
    if (node.int("batch_dims", 0) !== 0) node.unsupported("batch axes");
    const [outer, axes = Infinity] = [indices.dims.slice(0, -1), indices.dims.at(-1)];
    if (axes > x.dims.length) node.invalid("has inputs that do not fit together");
    const [inner, strides] = [x.dims.slice(axes), stridesOf(x.dims)];
    const width = elementCount(inner);
    return {
      outputs: [{ type: x.type, dims: [...outer, ...inner] }],
      run([table, list], [out]) {
        for (let row = 0; row < elementCount(outer); row++) {
          const position = [...backend.heap.view("int32", list + 4 * row * axes, axes)];
          const offset = position.reduce(
            (sum, index, axis) => sum + fromStart(node, index, x.dims[axis]) * strides[axis],
            0,
          );
          copyElements(backend, table + 4 * offset, out + 4 * row * width, width);
        }
      },
    };
  },
};

export const GATHERS: Record<string, Operator> = { Gather, GatherElements, GatherND };
