import { throwIfAborted } from "../../errors.ts";
import type { Program, Tensor } from "../../runtime/types.ts";
import type { NameEncoder } from "../types.ts";

/** Twice the most that one call may ask for. */
const CACHED_TYPES = 512;

export interface TypeTable {
  /** [size, types] */
  matrix: Tensor;
  /** Higher for a finer type. */
  specificity: number[];
}

interface TypeVector {
  vector: Tensor["data"];
  specificity: number;
}

/** Turns type names into vectors, and remembers those used last. */
export class TypeVectors {
  readonly #cache = new Map<string, TypeVector>();
  readonly #encoder: NameEncoder;
  readonly #program: Program;

  constructor(encoder: NameEncoder, program: Program) {
    this.#encoder = encoder;
    this.#program = program;
  }

  async table(names: readonly string[], signal?: AbortSignal): Promise<TypeTable> {
    const types = await Promise.all(names.map((name) => this.#get(name, signal)));
    const size = types[0].vector.length;
    const data = new Float32Array(size * types.length);
    for (const [column, { vector }] of types.entries()) {
      for (let row = 0; row < size; row++) data[row * types.length + column] = vector[row];
    }
    return { matrix: { dims: [size, types.length], data }, specificity: types.map((type) => type.specificity) };
  }

  async #get(name: string, signal?: AbortSignal): Promise<TypeVector> {
    const type = this.#cache.get(name) ?? (await this.#compute(name, signal));
    this.#cache.delete(name);
    this.#cache.set(name, type);
    if (this.#cache.size > CACHED_TYPES) this.#cache.delete(this.#cache.keys().next().value!);
    return type;
  }

  async #compute(name: string, signal?: AbortSignal): Promise<TypeVector> {
    const pooled = await this.#encoder.encodeName(name.split(" "), signal);
    throwIfAborted(signal);
    const [vector, specificity] = this.#program.run([{ dims: [1, pooled.length], data: pooled }]);
    return { vector: vector.data, specificity: specificity.data[0] };
  }
}
