import { joinRanges } from "../bytes.ts";
import { invalidModel, SpanwiseError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { floatWeight, intWeight } from "../onnx/builder.ts";
import type { Graph, Node, Weight } from "../onnx/graph.ts";
import { ONNX_OPERATORS, OPSETS } from "../ops/index.ts";
import { sameDims } from "../ops/layout.ts";
import { NodeReader } from "../ops/operator.ts";

/**
 * Checks a graph, and returns it with every stored tensor among its weights, and without Identity nodes or unread
 * ones. Nothing is read: weights that were stored in parts are joined where they lie.
 */
export function normalize(graph: Graph): Graph {
  checkSupport(graph);
  const weights = new Map(graph.weights);
  const defined = new Set(["", ...weights.keys(), ...graph.inputs.map((port) => port.name)]);
  const aliases = new Map<string, string>();
  const resolve = (name: string): string => {
    if (!defined.has(name)) throw invalidModel(graph.name, `the value "${name}" is read before anything computes it`);
    return aliases.get(name) ?? name;
  };

  const nodes: Node[] = [];
  for (const source of graph.nodes) {
    const node = { ...source, inputs: source.inputs.map(resolve), outputs: withoutOmitted(source.outputs) };
    const reader = new NodeReader(node, graph);
    const [output] = node.outputs;
    const required = ONNX_OPERATORS.get(node.op)?.required ?? 0;
    if (!output || node.inputs.slice(0, required).filter(Boolean).length < required)
      reader.invalid("lacks an input or output");
    for (const name of node.outputs) {
      if (defined.has(name)) reader.invalid(`computes "${name}", which is unnamed or already defined`);
      defined.add(name);
    }
    const weight = node.op === "Constant" ? constantOf(node, reader) : joinedParts(node, reader, weights);
    if (weight) weights.set(output, weight);
    else if (node.op === "Identity") aliases.set(output, node.inputs[0]);
    else nodes.push(withoutTensors(node, weights));
  }
  const outputs = graph.outputs.map((port) => ({ ...port, name: resolve(port.name) }));
  if (outputs.length === 0 || outputs.some((port) => !port.name)) throw invalidModel(graph.name, "it has no output");
  const normal = prune({ ...graph, nodes, weights, outputs });
  checkSize(normal);
  return normal;
}

/** Drops the nodes and weights that no output depends on. */
export function prune(graph: Graph): Graph {
  const needed = new Set(graph.outputs.map((port) => port.name));
  const nodes = graph.nodes.toReversed().filter((node) => {
    const isNeeded = node.outputs.some((name) => needed.has(name));
    if (isNeeded) for (const name of node.inputs) needed.add(name);
    return isNeeded;
  });
  return {
    ...graph,
    nodes: nodes.reverse(),
    weights: new Map([...graph.weights].filter(([name]) => needed.has(name))),
  };
}

function withoutOmitted(outputs: string[]): string[] {
  return outputs.slice(0, outputs.findLastIndex(Boolean) + 1);
}

function checkSupport({ name, opset, nodes }: Graph): void {
  if (opset < OPSETS.oldest || opset > OPSETS.newest) {
    throw new SpanwiseError(
      "UNSUPPORTED_OPERATOR",
      `${name} uses opset ${opset}, but only ${OPSETS.oldest} to ${OPSETS.newest} are supported. Export it with opset 17.`,
    );
  }
  const unknown = new Set(nodes.map((node) => node.op).filter((op) => op !== "Constant" && !ONNX_OPERATORS.has(op)));
  if (unknown.size > 0) {
    throw new SpanwiseError(
      "UNSUPPORTED_OPERATOR",
      `${name} uses operators that are not supported: ${[...unknown].join(", ")}. Export it without them.`,
    );
  }
}

function checkSize({ name, weights }: Graph): void {
  const size = [...weights.values()].reduce((total, weight) => total + weight.bytes.size, 0);
  if (size > LIMITS.weightBytes) {
    throw new SpanwiseError(
      "LIMIT_EXCEEDED",
      `${name} has ${size} bytes of weights, and WebAssembly has room for ${LIMITS.weightBytes}. Use a smaller model.`,
    );
  }
}

function constantOf(node: Node, reader: NodeReader): Weight {
  const [attribute] = node.attributes.values();
  if (!attribute || attribute.kind === "string") reader.unsupported("a value that is not a tensor or numbers");
  if (attribute.kind === "tensor") return attribute.value;
  const values = [attribute.value].flat();
  const dims = Array.isArray(attribute.value) ? [values.length] : [];
  if (attribute.kind.startsWith("float")) return floatWeight(values, dims);
  return intWeight(
    values.map((value) => Math.min(Math.trunc(value), Number.MAX_SAFE_INTEGER) || 0),
    dims,
  );
}

/** The one weight that a Concat of weights stands for. */
export function joinedParts(node: Node, reader: NodeReader, weights: Map<string, Weight>): Weight | undefined {
  if (node.op !== "Concat" || reader.int("axis") !== 0) return undefined;
  const parts = node.inputs.flatMap((name) => weights.get(name) ?? []);
  if (parts.length < node.inputs.length) return undefined;
  const { type, dims } = parts[0];
  const fits = (part: Weight) =>
    part.type === type && part.dims.length > 0 && sameDims(part.dims.slice(1), dims.slice(1));
  if (!parts.every(fits)) return undefined;
  const rows = parts.reduce((total, part) => total + part.dims[0], 0);
  return { type, dims: dims.with(0, rows), bytes: joinRanges(parts.map((part) => part.bytes)) };
}

/** A tensor attribute would keep its whole file alive. Only ConstantOfShape has one, and takes it as an input. */
function withoutTensors(node: Node, weights: Map<string, Weight>): Node {
  const attributes = new Map([...node.attributes].filter(([, attribute]) => attribute.kind !== "tensor"));
  const value = node.attributes.get("value");
  if (node.op !== "ConstantOfShape" || value?.kind !== "tensor") return { ...node, attributes };
  const name = `${node.outputs[0]}\0value`;
  weights.set(name, value.value);
  return { ...node, attributes, inputs: [node.inputs[0], name] };
}
