// Layers as exporters write them, for tests of the runtime.

import { tabulate } from "./tensors.ts";

export function writeGelu(sketch, x) {
  const gate = sketch.op("Add", [sketch.op("Erf", [sketch.op("Div", [x, sketch.float(Math.SQRT2)])]), sketch.float(1)]);
  return sketch.op("Mul", [sketch.op("Mul", [x, gate]), sketch.float(0.5)]);
}

export function writeAttention(
  sketch,
  [queries, keys, values],
  heads,
  headSize,
  { mask = undefined, scaleFirst = false } = {},
) {
  const split = (x, perm) =>
    sketch.op("Transpose", [sketch.op("Reshape", [x, sketch.ints([0, 0, heads, headSize])])], { perm });
  const scaled = (x) => (scaleFirst ? sketch.op("Mul", [sketch.float(headSize ** -0.25), x]) : x);
  const turned = scaleFirst
    ? sketch.op("Transpose", [split(keys, [0, 2, 1, 3])], { perm: [0, 1, 3, 2] })
    : split(keys, [0, 2, 3, 1]);
  let scores = sketch.op("MatMul", [scaled(split(queries, [0, 2, 1, 3])), scaled(turned)]);
  if (!scaleFirst) scores = sketch.op("Div", [scores, sketch.float(Math.sqrt(headSize))]);
  if (mask) scores = sketch.op("Add", [scores, mask]);
  const mixed = sketch.op("MatMul", [sketch.op("Softmax", [scores]), split(values, [0, 2, 1, 3])]);
  return sketch.op("Reshape", [sketch.op("Transpose", [mixed], { perm: [0, 2, 1, 3] }), sketch.ints([0, 0, -1])]);
}

/** One transformer layer over an input [1, length, width]. */
export function writeLayer(sketch, random, width) {
  const x = sketch.input("x", "float32", [1, "length", width]);
  const noise = (...dims) => sketch.store(random.floats(dims, -0.1, 0.1));
  const linear = (input, from, to) => sketch.op("Add", [sketch.op("MatMul", [input, noise(from, to)]), noise(to)]);
  const gain = sketch.store(tabulate([width], () => 1));
  const norm = (a, b) => sketch.op("LayerNormalization", [sketch.op("Add", [a, b]), gain, noise(width)]);
  const parts = sketch.ops("Split", [linear(x, width, 3 * width)], 3, { axis: -1 });
  const attended = norm(x, linear(writeAttention(sketch, parts, 4, width / 4), width, width));
  return norm(attended, linear(writeGelu(sketch, linear(attended, width, 4 * width)), 4 * width, width));
}
