import type { Address, Heap } from "./heap.ts";

export interface Operand {
  address: Address;
  dims: readonly number[];
}

export type UnaryKernel = "Abs" | "Erf" | "Exp" | "Log" | "Neg" | "Reciprocal" | "Relu" | "Sigmoid" | "Sqrt" | "Tanh";
export type BinaryKernel = "Add" | "Maximum" | "Minimum" | "Multiply" | "Pow" | "RealDiv" | "Sub";
export type ReduceKernel = "Max" | "Mean" | "Sum";

/** XNNPACK's limit. */
export const LARGEST_RANK = 6;
const FLOAT32 = 0;
const [FIRST, SECOND, RESULT] = [1, 2, 3];

const sizeOf = (dims: readonly number[]): number => dims.reduce((size, dim) => size * dim, 1);

/**
 * tfjs-wasm's general float kernels, called at their C entry points so that results land in our own buffers.
 * They check nothing, and know tensors by id. The signatures are those of the pinned version.
 */
export class Tfjs {
  readonly #heap: Heap;
  readonly #dimsBuffer: Address;
  readonly #packed = new Set<Address>();

  constructor(heap: Heap) {
    this.#heap = heap;
    this.#dimsBuffer = heap.allocate(2 * 4 * LARGEST_RANK);
  }

  unary(kernel: UnaryKernel, x: Operand, out: Address): void {
    const call = this.#heap.exports[kernel];
    this.#with(x, undefined, { address: out, dims: x.dims }, () =>
      kernel === "Sigmoid" ? call(FIRST, RESULT) : call(FIRST, FLOAT32, RESULT),
    );
  }

  binary(kernel: BinaryKernel, a: Operand, b: Operand, out: Operand): void {
    this.#with(a, b, out, () =>
      this.#heap.exports[kernel](FIRST, ...this.#dims(0, a.dims), SECOND, ...this.#dims(1, b.dims), FLOAT32, RESULT),
    );
  }

  /** Over the last axis of [rows, size]. */
  reduce(kernel: ReduceKernel, x: Operand, out: Address): void {
    const [rows, size] = x.dims;
    const settings = { Max: [FLOAT32, size], Mean: [size], Sum: [size, FLOAT32] }[kernel];
    this.#with(x, undefined, { address: out, dims: [rows] }, () =>
      this.#heap.exports[kernel](FIRST, ...settings, RESULT),
    );
  }

  /** Over the last axis of [rows, size]. */
  softmax(x: Operand, out: Address): void {
    const [rows, size] = x.dims;
    this.#with(x, undefined, { address: out, dims: x.dims }, () =>
      this.#heap.exports.Softmax(FIRST, RESULT, size, rows),
    );
  }

  /** Moves 32-bit elements of either type. */
  transpose(x: Operand, order: readonly number[], out: Address): void {
    this.#with(x, undefined, { address: out, dims: x.dims }, () =>
      this.#heap.exports.Transpose(FIRST, ...this.#dims(0, x.dims), FLOAT32, RESULT, ...this.#dims(1, order)),
    );
  }

  /**
   * [rows, depth] times [depth, columns]: the only form that takes tfjs's fast path. That path keeps a packed copy
   * of `b` for as long as its id lives, so a constant has an id of its own, until `forget`.
   */
  matMul(a: Operand, b: Operand, out: Address, isConstant: boolean): void {
    const { register_tensor, BatchMatMul } = this.#heap.exports;
    if (isConstant && !this.#packed.has(b.address)) {
      register_tensor(b.address >>> 2, sizeOf(b.dims), b.address);
      this.#packed.add(b.address);
    }
    const id = isConstant ? b.address >>> 2 : SECOND;
    this.#with(a, b, { address: out, dims: [a.dims[0], b.dims[1]] }, () =>
      BatchMatMul(FIRST, ...this.#dims(0, [1, ...a.dims]), id, ...this.#dims(1, [1, ...b.dims]), 0, 0, RESULT),
    );
  }

  /** To be called before a constant is freed. */
  forget(address: Address): void {
    if (this.#packed.delete(address)) this.#heap.exports.dispose_data(address >>> 2);
  }

  #dims(slot: number, dims: readonly number[]): [Address, number] {
    const address = this.#dimsBuffer + slot * 4 * LARGEST_RANK;
    this.#heap.ints.set(dims.length > 0 ? dims : [1], address >>> 2);
    return [address, Math.max(dims.length, 1)];
  }

  #with(first: Operand, second: Operand | undefined, result: Operand, call: () => void): void {
    if (sizeOf(result.dims) === 0) return;
    const { register_tensor, dispose_data } = this.#heap.exports;
    try {
      register_tensor(FIRST, sizeOf(first.dims), first.address);
      if (second) register_tensor(SECOND, sizeOf(second.dims), second.address);
      register_tensor(RESULT, sizeOf(result.dims), result.address);
      call();
    } finally {
      for (const id of [FIRST, SECOND, RESULT]) dispose_data(id);
    }
  }
}
