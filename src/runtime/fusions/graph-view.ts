import type { Graph, Node, Weight } from "../../onnx/graph.ts";
import { sameDims } from "../../ops/layout.ts";
import { type Dims, NodeReader } from "../../ops/operator.ts";
import type { Probe } from "../probe.ts";

/** What a fusion may ask about a graph. Facts about shapes and values are those that hold in every probe. */
export class GraphView {
  readonly #graph: Graph;
  readonly #probes: Probe[];
  readonly #producers = new Map<string, Node>();
  readonly #readers = new Map<string, number>();
  readonly #constants: Set<string>;

  constructor(graph: Graph, probes: Probe[]) {
    this.#graph = graph;
    this.#probes = probes;
    this.#constants = new Set(["", ...graph.weights.keys()]);
    const count = (name: string) => this.#readers.set(name, (this.#readers.get(name) ?? 0) + 1);
    for (const port of graph.outputs) count(port.name);
    for (const node of graph.nodes) {
      node.inputs.forEach(count);
      const isConstant = node.inputs.every((name) => this.#constants.has(name));
      for (const name of node.outputs) {
        this.#producers.set(name, node);
        if (isConstant) this.#constants.add(name);
      }
    }
  }

  producer(name: string, op?: string): Node | undefined {
    const node = this.#producers.get(name);
    return op === undefined || node?.op === op ? node : undefined;
  }

  read(node: Node): NodeReader {
    return new NodeReader(node, this.#graph);
  }

  /** A list that is an attribute or an input, depending on the opset. */
  ints(node: Node, attribute: string, input: number): number[] | undefined {
    return node.inputs[input] ? this.known(node.inputs[input]) : this.read(node).ints(attribute);
  }

  weight(name: string): Weight | undefined {
    return this.#graph.weights.get(name);
  }

  isConstant(name: string): boolean {
    return this.#constants.has(name);
  }

  hasOneReader(name: string): boolean {
    return this.#readers.get(name) === 1;
  }

  isFloat(name: string): boolean {
    return this.#probes[0].get(name)?.type === "float32";
  }

  /** The shape in the first probe. */
  dims(name: string): Dims {
    return this.#probes[0].get(name)?.dims ?? [];
  }

  shapesAgree(names: string[], test: (...dims: Dims[]) => boolean): boolean {
    return this.#probes.every((values) => test(...names.map((name) => values.get(name)?.dims ?? [])));
  }

  sameShape(a: string, b: string): boolean {
    return this.shapesAgree([a, b], sameDims);
  }

  /** A small value's elements, if they do not depend on the input. */
  known(name: string): number[] | undefined {
    const [first, ...others] = this.#probes
      .map((values) => values.get(name)?.data)
      .map((data) => data && Array.from(data));
    return first && others.every((other) => other && sameDims(other, first)) ? first : undefined;
  }

  scalar(name: string): number | undefined {
    const values = this.known(name);
    return values?.length === 1 ? values[0] : undefined;
  }

  isLastAxis(axes: readonly number[] | undefined, of: string): boolean {
    return axes?.length === 1 && [-1, this.dims(of).length - 1].includes(axes[0]);
  }
}
