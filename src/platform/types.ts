import type { ByteFile, ByteRange } from "../bytes.ts";
import type { Cache, Origin } from "../store/types.ts";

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

/** What the store needs from the runtime that it is on. */
export interface StoragePlatform {
  /** The SHA-256 in hex. A large range is never held whole. */
  sha256(bytes: ByteRange): Promise<string>;
  /** The files of the built-in model. */
  builtin(): Origin;
  /** What a path means here: a place on the disk, or a URL relative to the page. */
  locate(path: string): Promise<{ folder: Origin } | { file: ByteFile } | { url: URL }>;
  /** Where downloads are kept. */
  cache(): Promise<Cache>;
  env(name: string): string | undefined;
  /** Whether `fetch` can show a redirect instead of following it. In a browser it cannot. */
  readonly showsRedirects: boolean;
  /**
   * Saves a model. Nothing at `path` changes until every file is written. The folder must be new, empty or
   * a spanwise model; files there that are not the old model's own are kept.
   */
  writeFolder(path: string, files: AsyncIterable<[name: string, bytes: Uint8Array]>): Promise<void>;
}

export type Platform = ComputePlatform & StoragePlatform;
