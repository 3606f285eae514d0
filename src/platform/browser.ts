// Pages and Web Workers.
import { messageOf, SpanwiseError } from "../errors.ts";
import type { Platform } from "./types.ts";
import { fetchAsset } from "./web/assets.ts";
import { common } from "./web/common.ts";

const WORKER_SCRIPT = `onmessage = async ({ data: { module, memory, args } }) => {
  try { (await WebAssembly.instantiate(module, { env: { memory } })).exports.serve(...args); }
  catch (error) { postMessage(String(error)); }
  close();
};`;

let workerUrl: string | undefined;

export const platform: Platform = {
  ...common,
  // A shared or service worker cannot start workers.
  hasThreads: globalThis.crossOriginIsolated === true && typeof Worker === "function",
  showsRedirects: false,
  cores: () => navigator.hardwareConcurrency || 1,

  async compileWasm(name) {
    const file = (await fetchAsset(`wasm/${name}.wasm`))!;
    try {
      return await WebAssembly.compile((await file.read(0, file.size)) as Uint8Array<ArrayBuffer>);
    } catch (cause) {
      throw new SpanwiseError(
        "UNSUPPORTED_RUNTIME",
        `spanwise needs WebAssembly SIMD, and 'wasm-unsafe-eval' in a Content-Security-Policy: ${messageOf(cause)}`,
        { cause },
      );
    }
  },

  startWorker(task, onFailure) {
    workerUrl ??= URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" }));
    const worker = new Worker(workerUrl);
    worker.onmessage = ({ data }) => onFailure(new Error(data));
    worker.onerror = (event) => {
      event.preventDefault();
      onFailure(
        new Error(event.message ?? "It did not start. A Content-Security-Policy must allow `worker-src blob:`."),
      );
    };
    worker.postMessage(task);
  },

  nextTurn: () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => {
        port1.close();
        resolve();
      };
      port2.postMessage(undefined);
    }),

  builtin: () => ({ name: "the built-in model", open: (path, transfer) => fetchAsset(`builtin/${path}`, transfer) }),

  async locate(path) {
    const base = globalThis.document?.baseURI ?? location.href;
    if (URL.canParse(path, base)) return { url: new URL(path, base) };
    throw new SpanwiseError("INVALID_OPTION", `${path} cannot be resolved against ${base}. Give a full URL.`);
  },

  cache: async () => (await import("./web/cache.ts")).browserCache(),
};
