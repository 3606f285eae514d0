// Shape arithmetic and strided access, for operators.

import type { Backend } from "../backend/device.ts";
import type { Address } from "../backend/heap.ts";
import { elementCount } from "../onnx/graph.ts";
import type { Dims, Layout, NodeReader } from "./operator.ts";

export function sameDims(a: Dims, b: Dims): boolean {
  return a.length === b.length && a.every((size, axis) => size === b[axis]);
}

export function stridesOf(dims: Dims): number[] {
  return dims.map((_, axis) => elementCount(dims.slice(axis + 1)));
}

/** The sizes before, along and after an axis. */
export function aroundAxis(dims: Dims, axis: number): [outer: number, size: number, inner: number] {
  return [elementCount(dims.slice(0, axis)), dims[axis], elementCount(dims.slice(axis + 1))];
}

/** The rows in a batch's first inputs, when their last axis is a row. */
export function stackedRows(batch: readonly (readonly Layout[])[]): number {
  return batch.reduce((rows, [x]) => rows + elementCount(x.dims.slice(0, -1)), 0);
}

export function broadcastDims(node: NodeReader, ...shapes: Dims[]): number[] {
  const rank = Math.max(...shapes.map((dims) => dims.length));
  return Array.from({ length: rank }, (_, axis) => {
    const sizes = new Set(shapes.map((dims) => dims[axis - rank + dims.length] ?? 1).filter((size) => size !== 1));
    if (sizes.size > 1) node.invalid(`cannot broadcast ${shapes.map((dims) => `[${dims}]`).join(" with ")}`);
    return [...sizes][0] ?? 1;
  });
}

/** The strides that read `dims` as if it had the shape `target`. */
export function broadcastStrides(dims: Dims, target: Dims): number[] {
  const strides = stridesOf(dims);
  const lead = target.length - dims.length;
  return target.map((_, axis) => (axis < lead || dims[axis - lead] === 1 ? 0 : strides[axis - lead]));
}

/** Visits every position of `dims` in order, with its offset under each list of strides. */
export function eachOffset(dims: Dims, strides: readonly Dims[], visit: (offsets: readonly number[]) => void): void {
  const position = dims.map(() => 0);
  const offsets = strides.map(() => 0);
  for (let left = elementCount(dims); left > 0; left--) {
    visit(offsets);
    for (let axis = dims.length - 1; axis >= 0; axis--) {
      const wraps = ++position[axis] === dims[axis];
      const steps = wraps ? 1 - dims[axis] : 1;
      for (let list = 0; list < strides.length; list++) offsets[list] += steps * strides[list][axis];
      if (!wraps) break;
      position[axis] = 0;
    }
  }
}

/** Plans the copy of a block of shape `dims` between two strided layouts. Strides count elements. */
export function stridedCopy(backend: Backend, dims: Dims, from: Dims, to: Dims): (from: Address, to: Address) => void {
  if (elementCount(dims) === 0) return () => {};
  const axes = dims.map((size, axis) => ({ size, from: from[axis], to: to[axis] })).filter(({ size }) => size > 1);
  let width = 1;
  while (axes.at(-1)?.from === width && axes.at(-1)?.to === width) width *= axes.pop()?.size ?? 1;
  const rows = axes.pop() ?? { size: 1, from: 0, to: 0 };
  const outer = axes.map((axis) => axis.size);
  const strides = [axes.map((axis) => 4 * axis.from), axes.map((axis) => 4 * axis.to)];
  const block = { fromStride: 4 * rows.from, toStride: 4 * rows.to, rows: rows.size, width };
  return (source, target) =>
    eachOffset(outer, strides, ([read, write]) =>
      backend.run("copyRows", { from: source + read, to: target + write, ...block }),
    );
}

export function copyElements(backend: Backend, from: Address, to: Address, width: number): void {
  backend.run("copyRows", { from, fromStride: 0, to, toStride: 0, rows: 1, width });
}

/** Indices come from the text's pieces or from another graph, so a kernel must not take them on trust. */
export function checkIndices(node: NodeReader, indices: ArrayLike<number>, lowest: number, end: number): void {
  for (let at = 0; at < indices.length; at++) {
    if (indices[at] < lowest || indices[at] >= end)
      node.invalid(`got the index ${indices[at]}, outside ${lowest}..${end - 1}`);
  }
}
