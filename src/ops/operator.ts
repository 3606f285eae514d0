import type { Backend } from "../backend/device.ts";
import type { Address } from "../backend/heap.ts";
import { invalidModel, SpanwiseError } from "../errors.ts";
import type { Attribute, Node, Weight } from "../onnx/graph.ts";

/** At run time, booleans and integers of every width are int32. */
export type ElementType = "float32" | "int32";
export type Dims = readonly number[];

export interface Layout {
  type: ElementType;
  dims: Dims;
}

/** What is known of a value once the graph's input shapes are. */
export interface Value extends Layout {
  /** The elements of a small value that depends on constants and shapes alone. */
  data?: Float32Array | Int32Array;
  /** Whether it is a weight, which never moves or changes. */
  isConstant?: boolean;
}

export type Run = (inputs: readonly Address[], outputs: readonly Address[]) => void;

/** How to compute one node for one set of input shapes. With neither way to run, the outputs come with their data. */
export interface Plan {
  outputs: Value[];
  run?: Run;
  /** Runs a whole batch, whose items lie end to end in each operand. `batch` has each item's inputs. */
  runStacked?(inputs: readonly Address[], outputs: readonly Address[], batch: readonly (readonly Value[])[]): void;
}

/** Checks the inputs and settles everything that shapes can settle, so that refusals come at load. */
export type Planner = (node: NodeReader, inputs: readonly Value[], backend: Backend) => Plan;

/** What an operator that keeps weights in a layout of its own gets at load. */
export interface Loader {
  backend: Backend;
  /** Memory that lasts as long as the program. */
  keep(size: number): Address;
  /** Copies a weight as it is stored. */
  copy(weight: Weight, to: Address): Promise<void>;
}

export type Operator = {
  /** How many inputs a node must have. */
  required: number;
  /** Whether the output is the first input's elements under another shape. */
  isView?: boolean;
} & (
  | { plan: Planner }
  /** Takes the weights that follow the first input, which are then no longer inputs. */
  | { load(node: NodeReader, weights: (Weight | undefined)[], loader: Loader): Promise<Planner> }
);

type ValueOf<Kind> = (Attribute & { kind: Kind })["value"];

/** A node's attributes, and errors that say where it is. */
export class NodeReader {
  readonly op: string;
  readonly opset: number;
  readonly outputCount: number;
  readonly #name: string;
  readonly #graph: string;
  readonly #attributes: Node["attributes"];

  constructor(node: Node, graph: { name: string; opset: number }) {
    this.op = node.op;
    this.opset = graph.opset;
    this.outputCount = node.outputs.length;
    this.#name = node.name;
    this.#graph = graph.name;
    this.#attributes = node.attributes;
  }

  int(name: string, fallback?: number): number {
    return this.#attribute(name, "int") ?? fallback ?? this.invalid(`has no attribute "${name}"`);
  }

  float(name: string, fallback: number): number {
    return this.#attribute(name, "float") ?? fallback;
  }

  string(name: string, fallback: string): string {
    return this.#attribute(name, "string") ?? fallback;
  }

  /** A list that older opsets give as an attribute, and newer ones as an input. */
  ints(name: string, input?: Value): number[] | undefined {
    return input ? this.known(input, name) : this.#attribute(name, "ints");
  }

  known(input: Value, role: string): number[] {
    return Array.from(input.data ?? this.unsupported(`${role} that depend on the data`));
  }

  axis(axis: number, rank: number): number {
    if (!Number.isInteger(axis) || axis < -rank || axis >= rank) this.invalid(`has axis ${axis} for rank ${rank}`);
    return axis < 0 ? axis + rank : axis;
  }

  expectFloats(...inputs: (Layout | undefined)[]): void {
    if (inputs.some((input) => input?.type === "int32")) this.unsupported("integers");
  }

  invalid(finding: string): never {
    throw invalidModel(this.#graph, `${this.op} "${this.#name}" ${finding}`);
  }

  unsupported(found: string): never {
    throw new SpanwiseError(
      "UNSUPPORTED_OPERATOR",
      `${this.#graph}: ${this.op} "${this.#name}" uses ${found}, which is not supported. Export the model without it.`,
    );
  }

  #attribute<Kind extends Attribute["kind"]>(name: string, kind: Kind): ValueOf<Kind> | undefined {
    const attribute = this.#attributes.get(name);
    if (attribute && attribute.kind !== kind) this.invalid(`has an attribute "${name}" that is not of type ${kind}`);
    return attribute?.value as ValueOf<Kind> | undefined;
  }
}
