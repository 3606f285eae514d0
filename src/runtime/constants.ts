import type { Backend } from "../backend/device.ts";
import type { Address } from "../backend/heap.ts";
import type { Value } from "../ops/operator.ts";

/** The memory that a program holds for as long as it lives: its weights, packed or plain, and what was folded. */
export class Constants {
  readonly values = new Map<string, Value>();
  readonly addresses = new Map<string, Address>();
  readonly #backend: Backend;
  readonly #owned = new Set<Address>();

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  keep(size: number): Address {
    const address = this.#backend.heap.allocate(size);
    this.#owned.add(address);
    return address;
  }

  define(name: string, value: Value, address: Address): void {
    this.values.set(name, { ...value, isConstant: true });
    this.addresses.set(name, address);
  }

  drop(name: string): void {
    this.#free(this.addresses.get(name));
    this.addresses.delete(name);
    this.values.delete(name);
  }

  dispose(): void {
    for (const address of this.#owned) this.#free(address);
  }

  #free(address: Address | undefined): void {
    if (address === undefined || !this.#owned.delete(address)) return;
    this.#backend.tfjs.forget(address);
    this.#backend.heap.free(address);
  }
}
