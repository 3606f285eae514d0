import { SpanwiseError } from "../errors.ts";
import { SLACK_BYTES } from "./abi.ts";

/** A byte offset in the WebAssembly memory. 0 is nowhere. */
export type Address = number;

export type WasmFunctions = Record<string, (...values: number[]) => number>;

const PAGE_BYTES = 65536;
const LARGEST_HEAP = 0xffff_0000;
/** Growing is slow on some engines, so it goes in steps. */
const GROWTH_BYTES = 4 * 2 ** 20;

/**
 * The memory and allocator of a private instance of tfjs-wasm, which our kernels share. None of tfjs's JavaScript
 * is loaded: it would add globals and process-wide handlers, and clash with a host's own copy.
 */
export class Heap {
  readonly memory: WebAssembly.Memory;
  readonly exports: WasmFunctions;
  // Growth replaces these views, so never keep one across an allocation.
  bytes!: Uint8Array;
  floats!: Float32Array;
  ints!: Int32Array;

  static async start(module: WebAssembly.Module): Promise<Heap> {
    const instance = await WebAssembly.instantiate(module, {
      env: {
        abort(): never {
          throw new SpanwiseError("OUT_OF_MEMORY", "A tfjs kernel gave up, most likely for lack of memory.");
        },
        emscripten_memcpy_big: (to: number, from: number, size: number) =>
          void heap.bytes.copyWithin(to >>> 0, from >>> 0, (from >>> 0) + (size >>> 0)),
        emscripten_get_heap_max: () => LARGEST_HEAP,
        emscripten_resize_heap: (size: number) => heap.#grow(size >>> 0),
      },
      wasi_snapshot_preview1: {
        fd_close: () => 0,
        fd_seek: () => 0,
        // tfjs prints only when a kernel fails, and then returns as if it had not.
        fd_write(): never {
          throw new SpanwiseError("UNSUPPORTED_OPERATOR", "A tfjs kernel refused its operands. Please report this.");
        },
      },
    });
    const heap: Heap = new Heap(instance);
    heap.exports.__wasm_call_ctors();
    heap.exports.init_with_threads_count(1);
    return heap;
  }

  private constructor(instance: WebAssembly.Instance) {
    this.memory = instance.exports.memory as WebAssembly.Memory;
    this.exports = instance.exports as WasmFunctions;
    this.#refreshViews();
  }

  /** Aligned to a cache line, so that no vector load straddles two. */
  allocate(size: number): Address {
    const padded = size + 64 + SLACK_BYTES;
    const block = padded < LARGEST_HEAP / 2 ? this.exports.malloc(padded) >>> 0 : 0;
    if (block === 0) {
      throw new SpanwiseError(
        "OUT_OF_MEMORY",
        `WebAssembly has no room for ${Math.ceil(size / 2 ** 20)} MiB more. Dispose of models that are not in use, ` +
          'or load with precision "fast".',
      );
    }
    const address = block - (block % 64) + 64;
    this.ints[(address >>> 2) - 1] = block;
    return address;
  }

  free(address: Address): void {
    this.exports.free(this.ints[(address >>> 2) - 1]);
  }

  /** Lends a buffer for the length of a call. */
  borrow<T>(size: number, use: (address: Address) => T): T {
    const address = this.allocate(size);
    try {
      return use(address);
    } finally {
      this.free(address);
    }
  }

  view(type: "float32" | "int32", address: Address, count: number): Float32Array | Int32Array {
    return (type === "float32" ? this.floats : this.ints).subarray(address >>> 2, (address >>> 2) + count);
  }

  write(address: Address, data: Float32Array | Int32Array): void {
    (data instanceof Float32Array ? this.floats : this.ints).set(data, address >>> 2);
  }

  #grow(size: number): number {
    const wanted = Math.min(LARGEST_HEAP, Math.ceil(size / GROWTH_BYTES) * GROWTH_BYTES);
    try {
      this.memory.grow((wanted - this.bytes.length) / PAGE_BYTES);
    } catch {
      return 0;
    }
    this.#refreshViews();
    return 1;
  }

  #refreshViews(): void {
    const { buffer } = this.memory;
    this.bytes = new Uint8Array(buffer);
    this.floats = new Float32Array(buffer);
    this.ints = new Int32Array(buffer);
  }
}
