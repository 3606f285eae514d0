// Tags a CSV of 10,000 rows and one of 100,000 and compares peak memory, then checks that a run killed three times
// and resumed writes the same bytes as an unbroken one. Usage: npm run build && npx tsx bench/table.ts
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import pkg from "../package.json" with { type: "json" };
import { megabytes } from "./harness/print.ts";

const CLI = fileURLToPath(new URL(`../${pkg.bin.spanwise}`, import.meta.url));
const REPORT_PEAK = `data:text/javascript,import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => console.log(process.resourceUsage().maxRSS));`;
const NAMES = ["Nora", "Oliver", "Helen", "Peter", "Grace", "Martin", "Laura"];
const CITIES = ["Leeds", "Rome", "Oslo", "Paris", "Berlin"];

const folder = mkdtempSync(join(tmpdir(), "spanwise-table-"));
const inFolder = (name: string) => join(folder, name);

function writeTable(name: string, rows: number): void {
  const row = (id: number) =>
    `${id},${NAMES[id % NAMES.length]} left ${CITIES[id % CITIES.length]},"note ${id}, kept"\n`;
  writeFileSync(inFolder(name), `id,text,note\n${Array.from({ length: rows }, (_, id) => row(id)).join("")}`);
}

/** Runs `tag`, and kills it once its output has `killAt` bytes. Gives the peak resident memory in bytes. */
async function tag(input: string, output: string, killAt?: number): Promise<number> {
  const args = ["--import", REPORT_PEAK, CLI, "tag", input, "--output", output, "--resume", "--threads", "1"];
  const child = spawn(process.execPath, args, { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  let printed = "";
  child.stdout.on("data", (chunk) => (printed += chunk));
  const watch = setInterval(() => {
    const size = statSync(inFolder(output), { throwIfNoEntry: false })?.size ?? 0;
    if (killAt !== undefined && size >= killAt) child.kill("SIGKILL");
  }, 20);
  const [code, signal] = await once(child, "close");
  clearInterval(watch);
  if (killAt === undefined ? code !== 0 : signal !== "SIGKILL") throw new Error(`tag ended with ${signal ?? code}`);
  return Number(printed) * 1024;
}

try {
  writeTable("small.csv", 10_000);
  writeTable("large.csv", 100_000);

  const small = await tag("small.csv", "small.out.csv");
  console.log(`10,000 rows: ${megabytes(small)} at the peak`);

  const whole = readFileSync(inFolder("small.out.csv"));
  for (const share of [0.2, 0.45, 0.7]) await tag("small.csv", "broken.csv", share * whole.length);
  await tag("small.csv", "broken.csv");
  const same = readFileSync(inFolder("broken.csv")).equals(whole);
  console.log(`killed three times and resumed: ${same ? "the same bytes" : "DIFFERENT BYTES"}`);

  const large = await tag("large.csv", "large.out.csv");
  const rows = readFileSync(inFolder("large.out.csv"), "utf8").split("\n").length - 2;
  console.log(
    `${rows.toLocaleString("en")} rows: ${megabytes(large)} at the peak, ${(large / small).toFixed(2)} times as much`,
  );
  if (!same || rows !== 100_000 || large > 1.2 * small) process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true });
}
