/** The files that `npm run kernels` writes into wasm/, without their ending. */
export type WasmName = `tfjs${"" | "-shared"}` | `kernels${"" | "-relaxed"}${"" | "-shared"}`;

/** The worker instantiates `module` over `{ env: { memory } }` and calls its `serve(...args)`, which blocks. */
export interface WorkerTask {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  args: number[];
}

/** What the engine needs from the runtime that it is on. */
export interface ComputePlatform {
  /** Whether workers can share a WebAssembly memory here. */
  readonly hasThreads: boolean;
  /** Whether this engine has relaxed SIMD. */
  readonly hasRelaxedSimd: boolean;
  /** The cores that this process may use, container limits included. */
  cores(): number;
  compileWasm(name: WasmName): Promise<WebAssembly.Module>;
  /** The worker never keeps the process alive. `onFailure` is called if it throws, or ends before `serve` returns. */
  startWorker(task: WorkerTask, onFailure: (cause: unknown) => void): void;
  /** Resolves once timers and I/O have had a turn, without a clamped delay. */
  nextTurn(): Promise<void>;
}
