import { messageOf, SpanwiseError } from "../errors.ts";
import type { ComputePlatform } from "../platform/types.ts";
import { ARGUMENT_BYTES, KERNEL_ARGUMENTS, KERNEL_NAMES, type KernelArguments, type KernelName } from "./abi.ts";
import { type Address, Heap, type WasmFunctions } from "./heap.ts";
import { Pool } from "./pool.ts";
import { Tfjs } from "./tfjs.ts";

export interface Job {
  tasks: number;
  /** Roughly, the multiply-adds in all. Small jobs are not worth sharing. */
  cost?: number;
  /** The bytes of working space that each thread needs. */
  scratch?: number;
}

/** What operators compute with: the process's one memory, and a model's share of the threads. */
export interface Backend {
  readonly heap: Heap;
  readonly tfjs: Tfjs;
  readonly threads: number;
  run<Name extends KernelName>(kernel: Name, values: KernelArguments<Name>, job?: Job): void;
  dispose(): void;
}

/** About 10 microseconds of work. */
const SMALLEST_SHARED_COST = 200_000;
const ONE_TASK: Job = { tasks: 1 };
const SIGNATURES = new Map(KERNEL_NAMES.map((name) => [name, Object.entries(KERNEL_ARGUMENTS[name])]));

/** The memory, the kernels and the workers. WebAssembly memory never shrinks, so all models share one. */
export class Device {
  readonly heap: Heap;
  readonly pool: Pool | undefined;
  readonly #tfjs: Tfjs;
  readonly #kernels: WasmFunctions;
  readonly #arguments: Address;
  #scratch = { address: 0, size: 0 };
  #users = 0;

  static async start(platform: ComputePlatform): Promise<Device> {
    const shared = platform.hasThreads ? "-shared" : "";
    try {
      const [tfjs, kernels] = await Promise.all([
        platform.compileWasm(`tfjs${shared}`),
        platform.compileWasm(`kernels${platform.hasRelaxedSimd ? "-relaxed" : ""}${shared}`),
      ]);
      const heap = await Heap.start(tfjs);
      const instance = await WebAssembly.instantiate(kernels, { env: { memory: heap.memory } });
      return new Device(heap, instance, platform.hasThreads ? new Pool(heap, kernels, platform) : undefined);
    } catch (cause) {
      if (cause instanceof SpanwiseError) throw cause;
      throw new SpanwiseError(
        "UNSUPPORTED_RUNTIME",
        `WebAssembly with SIMD could not be started (${messageOf(cause)}). spanwise needs it, and a page's ` +
          "Content-Security-Policy must allow 'wasm-unsafe-eval'.",
        { cause },
      );
    }
  }

  private constructor(heap: Heap, kernels: WebAssembly.Instance, pool: Pool | undefined) {
    this.heap = heap;
    this.pool = pool;
    this.#tfjs = new Tfjs(heap);
    this.#kernels = kernels.exports as WasmFunctions;
    this.#arguments = heap.allocate(ARGUMENT_BYTES);
  }

  /** The workers end when the last backend is disposed of. */
  open(wanted: number): Backend {
    const threads = this.pool ? wanted : 1;
    this.pool?.growTo(threads);
    this.#users++;
    let isOpen = true;
    return {
      heap: this.heap,
      tfjs: this.#tfjs,
      threads,
      run: (kernel, values, job = ONE_TASK) => this.#run(kernel, values, job, threads),
      dispose: () => {
        if (isOpen && --this.#users === 0) this.#rest();
        isOpen = false;
      },
    };
  }

  #rest(): void {
    this.pool?.stop();
    if (this.#scratch.address) this.heap.free(this.#scratch.address);
    this.#scratch = { address: 0, size: 0 };
  }

  #run(
    kernel: KernelName,
    values: Record<string, number>,
    { tasks, cost = 0, scratch = 0 }: Job,
    threads: number,
  ): void {
    const isShared = threads > 1 && tasks > 1 && cost >= SMALLEST_SHARED_COST;
    const pool = isShared && this.pool && this.pool.size > 1 ? this.pool : undefined;
    const scratchStride = Math.ceil(scratch / 64) * 64;
    // Any worker may be the one to draw a ticket, so each has space.
    const space = this.#reserveScratch(scratchStride * (pool?.size ?? 1));
    const block = pool?.arguments ?? this.#arguments;
    let word = block >>> 2;
    for (const [key, type] of SIGNATURES.get(kernel) ?? []) {
      (type === "f32" ? this.heap.floats : this.heap.ints)[word++] = values[key];
    }
    const entry = this.#kernels[kernel];
    if (pool) {
      const job = { kernel: KERNEL_NAMES.indexOf(kernel), tasks, threads, scratch: space, scratchStride };
      pool.run(job, (task) => entry(block, task, space));
    } else {
      for (let task = 0; task < tasks; task++) entry(block, task, space);
    }
  }

  #reserveScratch(size: number): Address {
    if (size > this.#scratch.size) {
      const address = this.heap.allocate(size);
      if (this.#scratch.address) this.heap.free(this.#scratch.address);
      this.#scratch = { address, size };
    }
    return this.#scratch.address;
  }
}
