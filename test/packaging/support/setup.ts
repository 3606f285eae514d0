import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const TOOLS = fileURLToPath(new URL("..", import.meta.url));
const npm = (cwd, ...args) =>
  execFileSync("npm", [...args, "--no-audit", "--no-fund", "--loglevel=error"], { cwd, encoding: "utf8" });

/**
 * Makes a workspace outside the checkout: the tools in node_modules/, the tarball, and app/, where the tarball is
 * installed with scripts disabled. A project that is copied into app/ finds both.
 */
export default function setup({ provide }) {
  if (!existsSync(join(TOOLS, "node_modules"))) npm(TOOLS, "ci", "--ignore-scripts", "--prefer-offline");
  const workspace = realpathSync(mkdtempSync(join(tmpdir(), "spanwise-packaging-")));
  // Turbopack follows no symbolic link out of its root, which is where the outermost lock file is.
  const copyTools = (flags) => execFileSync("cp", [flags, join(TOOLS, "node_modules"), workspace], { stdio: "pipe" });
  try {
    copyTools("-al");
  } catch {
    copyTools("-a"); // Hard links do not cross file systems.
  }
  for (const name of ["package.json", "package-lock.json"]) copyFileSync(join(TOOLS, name), join(workspace, name));

  const tarball = join(
    workspace,
    npm(join(TOOLS, "../.."), "pack", "--pack-destination", workspace).trim().split("\n").at(-1),
  );
  const app = join(workspace, "app");
  mkdirSync(app);
  writeFileSync(join(app, "package.json"), '{ "private": true, "type": "module" }');
  npm(app, "install", "--ignore-scripts", "--prefer-offline", "--no-package-lock", tarball);

  provide("workspace", workspace);
  provide("tarball", tarball);
  return () => rmSync(workspace, { recursive: true, force: true });
}
