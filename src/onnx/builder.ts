import { memoryFile } from "../bytes.ts";
import type { Attribute, DataType, Graph, Node, Port, Weight } from "./graph.ts";

/** A number is an int attribute and a list is ints; `{ float }` is a float. */
export type AttributeInit = number | number[] | string | { float: number };

export function weightOf(type: DataType, dims: readonly number[], data: ArrayBufferView): Weight {
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return { type, dims, bytes: memoryFile("a tensor", bytes) };
}

export function floatWeight(values: ArrayLike<number>, dims: readonly number[] = [values.length]): Weight {
  return weightOf("float32", dims, Float32Array.from(values));
}

export function intWeight(values: readonly number[], dims: readonly number[] = [values.length]): Weight {
  return weightOf("int64", dims, BigInt64Array.from(values, BigInt));
}

export function attributesOf(init: Record<string, AttributeInit>): Map<string, Attribute> {
  const toAttribute = (value: AttributeInit): Attribute => {
    if (typeof value === "number") return { kind: "int", value };
    if (typeof value === "string") return { kind: "string", value };
    return Array.isArray(value) ? { kind: "ints", value } : { kind: "float", value: value.float };
  };
  return new Map(Object.entries(init).map(([name, value]) => [name, toAttribute(value)]));
}

/** Writes a graph of opset 17 node by node. Values are their names. */
export class GraphBuilder {
  readonly graph: Graph;

  constructor(name: string) {
    this.graph = { name, opset: 17, inputs: [], outputs: [], nodes: [], weights: new Map() };
  }

  input(name: string, type: DataType, dims: Port["dims"]): string {
    this.graph.inputs.push({ name, type, dims });
    return name;
  }

  weight(weight: Weight, name = `constant_${this.graph.weights.size}`): string {
    this.graph.weights.set(name, weight);
    return name;
  }

  ints(values: readonly number[]): string {
    return this.weight(intWeight(values));
  }

  int(value: number): string {
    return this.weight(intWeight([value], []));
  }

  float(value: number): string {
    return this.weight(floatWeight([value], []));
  }

  op(op: string, inputs: string[], attributes: Record<string, AttributeInit> = {}): string {
    return this.ops(op, inputs, 1, attributes)[0];
  }

  /** For an operator with several outputs. */
  ops(op: string, inputs: string[], count: number, attributes: Record<string, AttributeInit> = {}): string[] {
    const name = `${op}_${this.graph.nodes.length}`;
    const outputs = Array.from({ length: count }, (_, index) => `${name}_${index}`);
    const node: Node = { op, name, inputs, outputs, attributes: attributesOf(attributes) };
    this.graph.nodes.push(node);
    return outputs;
  }

  /** Names `value` as an output, and returns the graph so far. */
  output(value: string, name: string, type: DataType, dims: Port["dims"]): Graph {
    this.graph.nodes.push({ op: "Identity", name, inputs: [value], outputs: [name], attributes: new Map() });
    this.graph.outputs.push({ name, type, dims });
    return this.graph;
  }
}
