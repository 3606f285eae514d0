import { Worker } from "node:worker_threads";
import type { WorkerTask } from "../types.ts";

const SCRIPT = `require("node:worker_threads").parentPort.once("message", ({ module, memory, args }) => {
  new WebAssembly.Instance(module, { env: { memory } }).exports.serve(...args);
});`;

export function startWorker(task: WorkerTask, onFailure: (cause: unknown) => void): void {
  // Without the host's flags and NODE_OPTIONS, the worker skips the host's loaders and preloads.
  const worker = new Worker(SCRIPT, { eval: true, execArgv: [], env: {} });
  let cause: unknown;
  worker.on("error", (error) => (cause = error));
  worker.on("exit", (code) => {
    if (cause !== undefined || code !== 0) onFailure(cause ?? new Error(`The worker ended with code ${code}.`));
  });
  worker.postMessage(task);
  worker.unref();
}
