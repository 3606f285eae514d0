// Cloudflare Workers, which compile no wasm at run time: wrangler uploads each .wasm and .bin file as a module.
import { assets } from "spanwise:asset-modules";
import { memoryFile } from "../bytes.ts";
import { SpanwiseError } from "../errors.ts";
import type { Platform } from "./types.ts";
import { common } from "./web/common.ts";

export const platform: Platform = {
  ...common,
  hasThreads: false,
  showsRedirects: true,
  cores: () => 1,
  compileWasm: async (name) => (await assets.get(`wasm/${name}.wasm`)!()).default as WebAssembly.Module,
  startWorker: (_task, onFailure) => onFailure(new Error("Cloudflare Workers have no threads.")),
  // Requests share a model. A timer would belong to one of them, and if that were cancelled, all would hang.
  nextTurn: () => Promise.resolve(),

  builtin: () => ({
    name: "the built-in model",
    async open(path) {
      const module = await assets.get(`builtin/${path}`)?.();
      return module && memoryFile(path, new Uint8Array(module.default as ArrayBuffer));
    },
  }),

  async locate(path) {
    throw new SpanwiseError(
      "UNSUPPORTED_RUNTIME",
      `A Worker has no disk to read ${path} from. Give a URL, or a function that reads from your assets or from R2.`,
    );
  },

  cache: async () => (await import("../store/memory-cache.ts")).memoryCache(),
};
