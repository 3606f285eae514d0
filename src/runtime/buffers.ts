import type { Address, Heap } from "../backend/heap.ts";
import type { Layout } from "../ops/operator.ts";
import { byteSize } from "./planning.ts";

/**
 * Where one run keeps its values. A value has one buffer, with the batch's items end to end, so a kernel that works
 * by rows takes them all in one call and nothing is padded. A buffer goes back to the allocator after its last use.
 */
export class Buffers {
  readonly #heap: Heap;
  readonly #constants: ReadonlyMap<string, Address>;
  readonly #items = new Map<string, Address[]>();
  readonly #owned = new Map<string, Address>();

  constructor(heap: Heap, constants: ReadonlyMap<string, Address>) {
    this.#heap = heap;
    this.#constants = constants;
  }

  allocate(name: string, layouts: readonly Layout[]): void {
    const sizes = layouts.map(byteSize);
    let next = this.#heap.allocate(sizes.reduce((total, size) => total + size, 0));
    this.#owned.set(name, next);
    this.#items.set(
      name,
      sizes.map((size) => (next += size) - size),
    );
  }

  alias(name: string, of: string): void {
    this.#items.set(name, this.#items.get(of) ?? []);
  }

  /** 0 for an omitted input, and for one whose shape alone matters. */
  address(name: string, item: number): Address {
    return this.#items.get(name)?.[item] ?? this.#constants.get(name) ?? 0;
  }

  release(name: string): void {
    const address = this.#owned.get(name);
    if (address !== undefined) this.#heap.free(address);
    this.#owned.delete(name);
  }

  releaseAll(): void {
    for (const name of this.#owned.keys()) this.release(name);
  }
}
