import { sameDims } from "../../ops/layout.ts";
import type { GraphView } from "./graph-view.ts";
import { anyOf, type Fusion, near, op, type Replacement, value } from "./patterns.ts";

/** The stored bytes and scales behind a value, if it is symmetric 8-bit with a scale for each index of `axis`. */
function quantized(graph: GraphView, name: string, axis: number): [values: string, scales: string] | undefined {
  const node = graph.producer(name, "DequantizeLinear");
  if (!node || node.inputs[2]) return undefined;
  const [values, scales] = node.inputs.map((input) => graph.weight(input));
  const fits = values?.type === "int8" && values.dims.length === 2 && scales?.type === "float32";
  if (!fits || (graph.read(node).int("axis", 1) + 2) % 2 !== axis || !sameDims(scales.dims, [values.dims[axis]]))
    return undefined;
  return [node.inputs[0], node.inputs[1]];
}

function product(graph: GraphView, x: string, matrix: string, isTransposed: boolean): Replacement | undefined {
  if (graph.dims(matrix).length !== 2 || graph.dims(matrix).includes(0)) return undefined;
  const turn = graph.producer(matrix, "Transpose");
  if (turn && graph.read(turn).ints("perm")?.[0] !== 0) return product(graph, x, turn.inputs[0], !isTransposed);
  const attributes = { transposed: Number(isTransposed) };
  const bytes = isTransposed ? undefined : quantized(graph, matrix, 1);
  if (bytes) return { op: "Linear", inputs: [x, ...bytes], attributes };
  return { op: graph.weight(matrix) ? "Linear" : "Product", inputs: [x, matrix], attributes };
}

function withBias(graph: GraphView, linear: Replacement, output: string, bias: string): Replacement | undefined {
  const [x, weights, scales = "", existing] = linear.inputs;
  const fits = graph.weight(bias)?.type === "float32" && sameDims(graph.dims(bias), graph.dims(output).slice(-1));
  return linear.op === "Linear" && !existing && fits ? { ...linear, inputs: [x, weights, scales, bias] } : undefined;
}

/** The Linear that computes a value, if nothing else needs that value. */
function soleLinear(graph: GraphView, name: string): Replacement | undefined {
  const node = graph.producer(name, "Linear");
  if (!node || !graph.hasOneReader(name) || graph.read(node).int("gelu", 0)) return undefined;
  return { op: "Linear", inputs: node.inputs, attributes: { transposed: graph.read(node).int("transposed") } };
}

export const matMul: Fusion = {
  pattern: op("MatMul", value("x"), value("matrix")),
  rewrite: ({ x, matrix }, _, graph) => product(graph, x, matrix, false),
};

export const gemm: Fusion = {
  pattern: op("Gemm", value("x"), value("matrix")),
  rewrite({ x, matrix }, root, graph) {
    const linear =
      graph.read(root).int("transA", 0) === 0 && product(graph, x, matrix, graph.read(root).int("transB", 0) !== 0);
    return linear && (root.inputs[2] ? withBias(graph, linear, root.outputs[0], root.inputs[2]) : linear);
  },
};

export const linearBias: Fusion = {
  pattern: op("Add", value("output", op("Linear")), value("bias")),
  rewrite({ output, bias }, _, graph) {
    const linear = soleLinear(graph, output);
    return linear && withBias(graph, linear, output, bias);
  },
};

const x = value("x");
const scaled = anyOf(op("Div", x, near(Math.SQRT2)), op("Mul", x, near(Math.SQRT1_2)));
const gate = op("Add", op("Erf", scaled), near(1));
const half = near(0.5);

export const gelu: Fusion = {
  pattern: anyOf(
    op("Mul", op("Mul", x, gate), half),
    op("Mul", op("Mul", x, half), gate),
    op("Mul", op("Mul", gate, half), x),
  ),
  rewrite: (found, root, graph) => graph.sameShape(found.x, root.outputs[0]) && { op: "Gelu", inputs: [found.x] },
};

export const linearGelu: Fusion = {
  pattern: op("Gelu", value("output")),
  rewrite({ output }, _, graph) {
    const linear = soleLinear(graph, output);
    return linear && { ...linear, attributes: { ...linear.attributes, gelu: 1 } };
  },
};

export const embedding: Fusion = {
  pattern: op("Gather", value("table"), value("indices")),
  rewrite({ table, indices }, root, graph) {
    const bytes = graph.read(root).int("axis", 0) === 0 && quantized(graph, table, 0);
    return bytes && { op: "Embedding", inputs: [indices, ...bytes] };
  },
};
