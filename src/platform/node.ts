// Node, Deno and Bun.
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import process from "node:process";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { messageOf, SpanwiseError } from "../errors.ts";
import { pieces } from "../store/ranges.ts";
import { countCores } from "./node/cores.ts";
import { DiskFile, diskFolder, locate } from "./node/disk.ts";
import { startWorker } from "./node/worker.ts";
import { detectRelaxedSimd } from "./relaxed-simd.ts";
import type { Platform } from "./types.ts";

// This file is two folders below the package's root, both in src/ and in dist/.
const packaged = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export const platform: Platform = {
  hasThreads: typeof SharedArrayBuffer === "function",
  hasRelaxedSimd: detectRelaxedSimd(),
  cores: countCores,
  startWorker,
  nextTurn: () => setImmediate(),

  async compileWasm(name) {
    const bytes = await readFile(packaged(`../../wasm/${name}.wasm`)).catch((cause: unknown) => {
      throw new SpanwiseError(
        "UNSUPPORTED_RUNTIME",
        `spanwise cannot read its own files (${messageOf(cause)}). In a bundle for a server, mark it as external.`,
        { cause },
      );
    });
    return WebAssembly.compile(bytes);
  },

  async sha256(bytes) {
    const hash = createHash("sha256");
    for await (const piece of bytes instanceof DiskFile ? bytes.scan() : pieces(bytes)) hash.update(piece);
    return hash.digest("hex");
  },

  builtin: () => diskFolder(packaged("../../models/builtin")),
  locate,
  cache: async () => (await import("./node/cache.ts")).diskCache(),
  showsRedirects: true,
  env: (name) => process.env[name] || undefined,
  writeFolder: async (path, files) => (await import("./node/write-folder.ts")).writeFolder(path, files),
};
