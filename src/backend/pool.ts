import { messageOf, SpanwiseError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { ComputePlatform } from "../platform/types.ts";
import { CONTROL, TICKET_MASK } from "./abi.ts";
import type { Address, Heap } from "./heap.ts";

export const CONTROL_BYTES = CONTROL.serving + 4 * LIMITS.threads;
/** A task takes milliseconds. A worker that sits on one for this long has died. */
const STALL_MS = 10_000;
const WAIT_MS = 50;
const SPINS = 200_000;

/**
 * Worker threads over the one memory. A job is a count of tickets that every thread, the caller too, draws from, so
 * a worker that is slow to start or cannot start only means less help. kernels/serve.ts is the other side.
 */
export class Pool {
  readonly #heap: Heap;
  readonly #kernels: WebAssembly.Module;
  readonly #platform: Pick<ComputePlatform, "startWorker">;
  readonly #control: Address;
  #generation = 0;
  #failure: SpanwiseError | undefined;
  /** After a stall, the lost worker might yet write to the control block, so it is never used again. */
  #abandoned = false;
  #canSleep = true;
  /** Counts the calling thread. */
  size = 1;

  constructor(heap: Heap, kernels: WebAssembly.Module, platform: Pick<ComputePlatform, "startWorker">) {
    this.#heap = heap;
    this.#kernels = kernels;
    this.#platform = platform;
    this.#control = heap.allocate(CONTROL_BYTES);
    heap.bytes.fill(0, this.#control, this.#control + CONTROL_BYTES);
  }

  get arguments(): Address {
    return this.#control + CONTROL.arguments;
  }

  /** The workers that have started. */
  get serving(): number {
    return this.#heap.view("int32", this.#control + CONTROL.serving, this.size).filter(Boolean).length;
  }

  growTo(size: number): void {
    const generation = this.#generation;
    for (; this.size < size && !this.#abandoned; this.size++) {
      const serving = this.#word(CONTROL.serving) + this.size;
      this.#heap.ints[serving] = 0;
      const task = { module: this.#kernels, memory: this.#heap.memory, args: [this.#control, this.size, generation] };
      this.#platform.startWorker(task, (cause) => {
        if (generation !== this.#generation || !this.#heap.ints[serving]) return;
        this.#heap.ints[serving] = 0;
        this.#failure = workerFailed(`died (${messageOf(cause)})`, cause);
      });
    }
  }

  /** Ends the workers. */
  stop(): void {
    if (this.size === 1) return;
    this.size = 1;
    this.#failure = undefined;
    this.#generation = (this.#generation + TICKET_MASK + 1) | 0;
    this.#publish(0);
  }

  /** Shares out the job whose arguments are in place. `runTask` does one task on this thread. */
  run(
    job: Record<"kernel" | "tasks" | "threads" | "scratch" | "scratchStride", number>,
    runTask: (task: number) => void,
  ): void {
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure;

    const { ints } = this.#heap;
    const [tickets, unfinished] = [this.#word(CONTROL.tickets), this.#word(CONTROL.unfinished)];
    for (const field of ["kernel", "tasks", "threads", "scratch", "scratchStride"] as const) {
      ints[this.#word(CONTROL[field])] = job[field];
    }
    Atomics.store(ints, unfinished, job.tasks);
    this.#publish(job.tasks);
    try {
      for (let seen = Atomics.load(ints, tickets); seen & TICKET_MASK; seen = Atomics.load(ints, tickets)) {
        if (Atomics.compareExchange(ints, tickets, seen, seen - 1) !== seen) continue;
        try {
          runTask(job.tasks - (seen & TICKET_MASK));
        } finally {
          Atomics.sub(ints, unfinished, 1);
        }
      }
    } finally {
      // Even after an error, no worker may still be writing when the caller frees the buffers.
      Atomics.sub(ints, unfinished, Atomics.exchange(ints, tickets, this.#generation) & TICKET_MASK);
      this.#join(ints, unfinished);
    }
  }

  #join(ints: Int32Array, unfinished: number): void {
    let stalled = 0;
    for (;;) {
      for (let spin = 0; spin < SPINS; spin++) if (Atomics.load(ints, unfinished) === 0) return;
      const began = performance.now();
      this.#pause(ints, unfinished);
      // Capped, so that a suspended process or a sleeping laptop does not look like a stall.
      stalled += Math.min(performance.now() - began, 2 * WAIT_MS);
      if (stalled > STALL_MS) {
        this.stop();
        this.#abandoned = true;
        throw workerFailed("stopped in the middle of its work");
      }
    }
  }

  #pause(ints: Int32Array, unfinished: number): void {
    const left = Atomics.load(ints, unfinished);
    if (left === 0) return;
    if (this.#canSleep) {
      try {
        return void Atomics.wait(ints, unfinished, left, WAIT_MS);
      } catch {
        // A page's own thread may not sleep.
        this.#canSleep = false;
      }
    }
    const end = performance.now() + WAIT_MS;
    while (Atomics.load(ints, unfinished) === left && performance.now() < end);
  }

  #publish(tasks: number): void {
    Atomics.store(this.#heap.ints, this.#word(CONTROL.tickets), this.#generation | tasks);
    Atomics.notify(this.#heap.ints, this.#word(CONTROL.tickets));
  }

  #word(offset: number): number {
    return (this.#control + offset) >>> 2;
  }
}

function workerFailed(how: string, cause?: unknown): SpanwiseError {
  return new SpanwiseError("WORKER_FAILED", `A worker thread ${how}. Call again: the model goes on without it.`, {
    cause,
  });
}
