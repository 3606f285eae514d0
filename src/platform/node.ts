// Node, Deno and Bun.
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import process from "node:process";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { messageOf, SpanwiseError } from "../errors.ts";
import { pieces } from "../store/ranges.ts";
import { countCores } from "./node/cores.ts";
import { DiskFile, diskFolder, locate, statIfThere } from "./node/disk.ts";
import { startWorker } from "./node/worker.ts";
import { detectRelaxedSimd } from "./relaxed-simd.ts";
import type { Platform } from "./types.ts";

// This file is two folders below the package's root, both in src/ and in dist/.
// Paths are joined in a form that file tracers, such as that of Next.js, can follow.
const here = dirname(fileURLToPath(import.meta.url));

function misplaced(finding: string, cause?: unknown): SpanwiseError {
  const message = `spanwise cannot read its own files (${finding}). In a bundle for a server, mark it as external.`;
  return new SpanwiseError("UNSUPPORTED_RUNTIME", message, { cause });
}

export const platform: Platform = {
  hasThreads: typeof SharedArrayBuffer === "function",
  hasRelaxedSimd: detectRelaxedSimd(),
  cores: countCores,
  startWorker,
  nextTurn: () => setImmediate(),

  async compileWasm(name) {
    const bytes = await readFile(join(here, "../../wasm", `${name}.wasm`)).catch((cause: unknown) => {
      throw misplaced(messageOf(cause), cause);
    });
    return WebAssembly.compile(bytes);
  },

  async sha256(bytes) {
    const hash = createHash("sha256");
    for await (const piece of bytes instanceof DiskFile ? bytes.scan() : pieces(bytes)) hash.update(piece);
    return hash.digest("hex");
  },

  builtin() {
    const folder = join(here, "../../models/builtin");
    if (!statIfThere(folder)) throw misplaced(`there is no ${folder}`);
    return diskFolder(folder);
  },

  locate,
  cache: async () => (await import("./node/cache.ts")).diskCache(),
  showsRedirects: true,
  env: (name) => process.env[name] || undefined,
  writeFolder: async (path, files) => (await import("./node/write-folder.ts")).writeFolder(path, files),
};
