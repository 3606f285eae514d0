// Builds wasm/ and dist/. It does nothing if they are up to date, because npm runs it before every `npx spanwise`
// in a checkout.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { collectAssets } from "./assets.ts";
import { writeBundles } from "./bundles.ts";
import { writeTypes } from "./types.ts";

const STAMP = "dist/.stamp";

function fingerprint(): string {
  const folders = ["src", "kernels", "scripts/build", "models/builtin"];
  const files = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
  );
  const hash = createHash("sha256");
  for (const path of [...files.sort(), "package.json", "tsconfig.json"]) {
    if (statSync(path).isFile()) hash.update(path).update(readFileSync(path));
  }
  return hash.digest("hex");
}

function licenceOf(folder: string): string {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((candidate) => /^licen[cs]e/i.test(candidate));
  if (!file) throw new Error(`${name} is bundled, but has no licence file to ship with it.`);
  return `${name} ${version}\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
}

const stamp = fingerprint();
if (!existsSync("wasm") || !existsSync(STAMP) || readFileSync(STAMP, "utf8") !== stamp) {
  // Its output goes to stderr, since stdout may be that of `npm pack --json` or of the command.
  execFileSync(process.execPath, ["--import", "tsx", "kernels/build.ts"], { stdio: ["ignore", 2, 2] });
  rmSync("dist", { recursive: true, force: true });
  const bundled = await writeBundles(collectAssets());
  chmodSync("dist/node/cli.js", 0o755);
  writeFileSync("dist/BUNDLED-LICENSES.txt", bundled.map(licenceOf).join(`\n${"-".repeat(80)}\n`));
  writeTypes();
  writeFileSync(STAMP, stamp);
}
