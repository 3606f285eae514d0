import { readdirSync, readFileSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { Miniflare } from "miniflare";
import { run } from "./project.ts";

const MODULE_TYPES = { ".js": "ESModule", ".wasm": "CompiledWasm", ".bin": "Data" };

/** Runs in workerd exactly the files that `wrangler deploy` would upload. `options` are Miniflare's. */
export async function startWorker(folder, options = {}) {
  const outdir = join(folder, "dist");
  await run(folder, "wrangler", "deploy", "--dry-run", "--outdir", outdir);
  const modules = readdirSync(outdir)
    .filter((name) => extname(name) in MODULE_TYPES)
    .map((name) => ({ type: MODULE_TYPES[extname(name)], path: join(outdir, name) }))
    .sort((a, b) => Number(b.type === "ESModule") - Number(a.type === "ESModule"));
  const config = readFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => name.startsWith("wrangler.")),
    ),
    "utf8",
  );
  const compatibilityDate = /compatibility_date\W+([\d-]+)/.exec(config)[1];
  const miniflare = new Miniflare({
    modules,
    modulesRoot: outdir,
    compatibilityDate,
    cf: false,
    host: "127.0.0.1",
    ...options,
  });
  await miniflare.ready;
  return {
    miniflare,
    deployedBytes: modules.reduce((sum, { path }) => sum + statSync(path).size, 0),
    fetch: (path, init = undefined) => miniflare.dispatchFetch(new URL(path, "http://localhost"), init),
    close: () => miniflare.dispose(),
  };
}
