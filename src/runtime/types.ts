import type { Port } from "../onnx/graph.ts";

/** A tensor on the JavaScript side. Integers and booleans of every width are Int32Array. */
export interface Tensor {
  dims: readonly number[];
  data: Float32Array | Int32Array;
}

export type Precision = "exact" | "fast";

/** A compiled graph. Inputs and outputs go by position. */
export interface Program {
  readonly name: string;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  /** The outputs are the caller's own copies. */
  run(inputs: readonly Tensor[]): Tensor[];
  /** Runs several input sets as one, pausing after each kernel. A result does not depend on its neighbours. */
  runBatch(batch: readonly (readonly Tensor[])[]): Generator<void, Tensor[][]>;
  /** Fixes the input shapes, for a small graph that runs very often. */
  bind(dims: readonly (readonly number[])[]): BoundProgram;
  dispose(): void;
}

export interface BoundProgram {
  /** The input in place. It keeps its values between runs; the view is good until anything else is run or loaded. */
  input(index: number): Tensor["data"];
  /** The first output in place, under the same terms. */
  run(): Tensor["data"];
}
