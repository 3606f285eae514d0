import { throwIfAborted } from "../../errors.ts";
import type { Program, Tensor } from "../../runtime/types.ts";
import type { NameEncoder } from "../types.ts";

/** Twice the most that one call may ask for. */
const CACHED_TYPES = 512;

/** Whether one type is more specific than another, as "writer" is than "person". */
export type IsKindOf = (finer: number, broader: number) => boolean;

export interface TypeTable {
  /** [size, types] */
  matrix: Tensor;
  isKindOf: IsKindOf;
}

interface TypeVector {
  vector: Tensor["data"];
  finer: Tensor["data"];
  broader: Tensor["data"];
}

function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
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
    const isKindOf: IsKindOf = (finer, broader) => dot(types[finer].finer, types[broader].broader) > 0;
    return { matrix: { dims: [size, types.length], data }, isKindOf };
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
    const [vector, finer, broader] = this.#program.run([{ dims: [1, pooled.length], data: pooled }]);
    return { vector: vector.data, finer: finer.data, broader: broader.data };
  }
}
