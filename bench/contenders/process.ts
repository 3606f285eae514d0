// The entry for Node, Deno and Bun. It runs in the repository's root.

import { readFile } from "node:fs/promises";
import process from "node:process";
import { serve } from "./serve.ts";

await serve(
  process.argv[2],
  { locate: (path) => path, read: (path) => readFile(path) },
  () => 1024 * process.resourceUsage().maxRSS,
);
