import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

/** Node's arguments for running TypeScript, and for running the command from its source. */
export const RUN_TYPESCRIPT = ["--import", import.meta.resolve("tsx")];
export const RUN_CLI = [...RUN_TYPESCRIPT, fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url))];

/** A folder that holds these files until the test ends. */
export function folderWith(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "spanwise-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function start(cwd: string, program: string, args: string[], { input = "", env = {} } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, FORCE_COLOR: undefined, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  // The program may rightly end without reading its input.
  child.stdin.on("error", () => {}).end(input);
  const ended = new Promise<typeof output & { code: number | null }>((resolve, reject) => {
    child.on("error", reject).on("close", (code) => resolve({ ...output, code }));
  });
  return { child, ended };
}

export const spanwise = (cwd: string, args: string[], options = {}) =>
  start(cwd, process.execPath, [...RUN_CLI, ...args], options).ended;

export const jsonLines = (text: string) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
