import { invalidModel } from "../errors.ts";
import type { GraphBuilder } from "../onnx/builder.ts";
import { elementCount, type Weight } from "../onnx/graph.ts";

/** The sizes that a tensor must have. `ANY` takes any but zero. */
export type Shape = readonly (number | typeof ANY)[];
export const ANY = "any";

export function shaped(weight: Weight, shape: Shape, file: string, name: string): Weight {
  const { dims } = weight;
  const fits = (size: Shape[number], axis: number) => dims[axis] > 0 && (size === ANY || size === dims[axis]);
  if (dims.length === shape.length && shape.every(fits)) return weight;
  throw invalidModel(file, `${name} has the shape [${dims.join(", ")}] instead of [${shape.join(", ")}]`);
}

export function reshaped(weight: Weight, dims: readonly number[]): Weight {
  return { ...weight, dims };
}

/** x·Wᵀ + b. The last axis of `weight` is the input; its others, like all of `bias`, are the output. */
export function linear(graph: GraphBuilder, x: string, weight: Weight, bias?: Weight): string {
  const outputs = elementCount(weight.dims.slice(0, -1));
  const matrix = graph.weight(reshaped(weight, [outputs, weight.dims[weight.dims.length - 1]]));
  const product = graph.op("MatMul", [x, graph.op("Transpose", [matrix], { perm: [1, 0] })]);
  return bias ? graph.op("Add", [product, graph.weight(reshaped(bias, [outputs]))]) : product;
}

export function layerNorm(graph: GraphBuilder, x: string, gain: Weight, bias: Weight, epsilon: number): string {
  const inputs = [x, graph.weight(gain), graph.weight(bias)];
  return graph.op("LayerNormalization", inputs, { axis: -1, epsilon: { float: epsilon } });
}

export function maxOfLastAxis(graph: GraphBuilder, x: string): string {
  return graph.op("ReduceMax", [x], { axes: [-1], keepdims: 0 });
}
