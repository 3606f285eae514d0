import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const WORKSPACE = inject("workspace");
/** Where the tarball is installed. */
export const APP = join(WORKSPACE, "app");

const tools = join(WORKSPACE, "node_modules");
/** Without their install scripts, Deno and Bun are only in their platforms' packages. */
const binaries = (scope, folder) => readdirSync(join(tools, scope)).map((name) => join(tools, scope, name, folder));

/** A user's environment: nothing of this test run's, and no tool reports home or looks for updates. */
export const ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(VITEST|NODE_ENV|NODE_PATH|HF_|npm_(package|lifecycle|config_(local_)?prefix))/.test(name),
    ),
  ),
  PATH: [...binaries("@deno", "."), ...binaries("@oven", "bin"), join(tools, ".bin"), process.env.PATH].join(delimiter),
  SPANWISE_CACHE: join(WORKSPACE, "cache"),
  NO_COLOR: "1",
  DO_NOT_TRACK: "1",
  DENO_NO_UPDATE_CHECK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_LOG_PATH: join(WORKSPACE, "wrangler-logs"),
};

/** Copies a folder of the checkout to where it finds the installed package, and gives the copy's path. */
export function project(path, name = basename(path)) {
  const folder = join(APP, name);
  const filter = (source) => !["node_modules", "dist", ".next", ".wrangler"].includes(basename(source));
  cpSync(join(ROOT, path), folder, { recursive: true, filter });
  return folder;
}

export const example = (name) => project(`examples/${name}`);

/** Gives `{ stdout, stderr }`, or throws with both. */
export function run(cwd, command, ...args) {
  return new Promise((resolve, reject) => {
    const child = execFile(
      command,
      args,
      { cwd, env: ENV, maxBuffer: 2 ** 26, timeout: 230_000 },
      (error, stdout, stderr) =>
        error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve({ stdout, stderr }),
    );
    child.stdin.end();
  });
}

/** Runs one of a project's scripts. `npm run` would put the stubs of Deno and Bun first on the path. */
export async function script(folder, name, ...args) {
  const { scripts } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return run(folder, "sh", "-c", `${scripts[name]} "$@"`, name, ...args);
}
