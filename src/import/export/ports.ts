// An export's port names, their order and its batch axes are not fixed. These fit each graph to what a Model expects.
import { attributesOf, intWeight } from "../../onnx/builder.ts";
import { type Attribute, type Graph, type Port, TYPE_CODES } from "../../onnx/graph.ts";
import { unsupportedModel } from "../files.ts";

/** Adds nodes in front of a graph, under names that no exporter uses. */
class Front {
  readonly #graph: Graph;
  #count = 0;

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  ints(values: number[], dims = [values.length]): string {
    const name = `spanwise/constant_${this.#graph.weights.size}`;
    this.#graph.weights.set(name, intWeight(values, dims));
    return name;
  }

  op(op: string, inputs: string[], attributes = new Map<string, Attribute>(), output?: string): string {
    const name = `spanwise/${op}_${this.#count}`;
    this.#graph.nodes.splice(this.#count++, 0, { op, name, inputs, outputs: [output ?? name], attributes });
    return output ?? name;
  }

  /** Computes what was the input `port` from integers. */
  feed(port: Port, integers: string): void {
    this.op("Cast", [integers], attributesOf({ to: TYPE_CODES[port.type] }), port.name);
  }

  /** The port that callers now give: `port` with `rank` axes, where it has a batch axis more or less than that. */
  withRank(port: Port, rank: number): Port {
    if (port.dims.length === rank) return port;
    const name = `spanwise/${port.name}`;
    const hasBatch = port.dims.length === rank + 1;
    if (!hasBatch && port.dims.length !== rank - 1) throw unexpected(this.#graph);
    const op = hasBatch ? "Unsqueeze" : "Squeeze";
    if (this.#graph.opset < 13) this.op(op, [name], attributesOf({ axes: [0] }), port.name);
    else this.op(op, [name, this.ints([0])], undefined, port.name);
    return { name, type: port.type, dims: hasBatch ? port.dims.slice(1) : [1, ...port.dims] };
  }
}

function unexpected(graph: Graph): Error {
  const show = (ports: Port[]) => ports.map(({ name, type, dims }) => `${name} ${type}[${dims.join(", ")}]`).join("; ");
  const ports = `the inputs (${show(graph.inputs)}) and outputs (${show(graph.outputs)})`;
  return unsupportedModel(graph.name, ports, "Check that it is the right file; docs/spacy.md describes each graph.");
}

const isFloat = (port: Port) => port.type === "float32";

function keepFirstOutput(graph: Graph): void {
  if (graph.outputs.length === 0 || !isFloat(graph.outputs[0])) throw unexpected(graph);
  graph.outputs = graph.outputs.slice(0, 1);
}

/** Leaves one input, ids [1, n]. Windows are never padded, so a mask is all ones, and token types are all zero. */
export function fitEncoder(graph: Graph): Graph {
  const fillOf = ({ name }: Port) => (/mask/i.test(name) ? 1 : /type|segment/i.test(name) ? 0 : undefined);
  const [ids, ...unknown] = graph.inputs.filter((port) => fillOf(port) === undefined);
  if (!ids || isFloat(ids) || unknown.length > 0) throw unexpected(graph);
  keepFirstOutput(graph);
  const front = new Front(graph);
  const given = front.withRank(ids, 2);
  for (const port of graph.inputs.filter((other) => other !== ids)) {
    const value: Attribute = { kind: "tensor", value: intWeight([fillOf(port)!]) };
    front.feed(port, front.op("ConstantOfShape", [front.op("Shape", [ids.name])], new Map([["value", value]])));
  }
  graph.inputs = [given];
  return graph;
}

/** Leaves one input, word vectors [words, width]. */
export function fitPrecompute(graph: Graph): Graph {
  const [words, ...unknown] = graph.inputs;
  if (!words || !isFloat(words) || unknown.length > 0 || words.dims.length < 2) throw unexpected(graph);
  keepFirstOutput(graph);
  if (graph.outputs[0].dims.length > 4) throw unexpected(graph);
  graph.inputs = [new Front(graph).withRank(words, 2)];
  return graph;
}

const SLOTS = 3;

/** Leaves two inputs: the features, then the context [3], which an export may take as three numbers. */
export function fitStep(graph: Graph): Graph {
  const features = graph.inputs.filter(isFloat);
  const indices = graph.inputs.filter((port) => !isFloat(port));
  if (features.length !== 1 || (indices.length !== 1 && indices.length !== SLOTS)) throw unexpected(graph);
  keepFirstOutput(graph);
  const front = new Front(graph);
  let context: Port = { name: "spanwise/context", type: "int64", dims: [SLOTS] };
  if (indices.length === 1) {
    context = front.withRank(indices[0], 1);
    if (typeof context.dims[0] === "string") context.dims = [SLOTS];
  } else {
    for (const [slot, port] of indices.entries()) {
      const index = front.ints([slot], Array.from(port.dims).fill(1) as number[]);
      front.feed(port, front.op("Gather", [context.name, index]));
    }
  }
  graph.inputs = [features[0], context];
  return graph;
}
