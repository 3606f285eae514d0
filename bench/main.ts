// npm run bench -- [SUITE...] [--every N] [--only PATTERN] [--runtime EXECUTABLE] [--profile] [--model SOURCE]
// docs/performance.md explains them.

import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { bundleContenders } from "./harness/prepare.ts";
import type { Settings } from "./harness/race.ts";
import { encoder } from "./suites/encoder.ts";
import { builtin, sm, trf } from "./suites/pipelines.ts";
import { eventLoop, length, memory } from "./suites/scaling.ts";

const SUITES = new Map(Object.entries({ trf, encoder, sm, builtin, length, "event-loop": eventLoop, memory }));

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    every: { type: "string", default: "10" },
    only: { type: "string", default: "" },
    runtime: { type: "string", default: process.execPath },
    profile: { type: "boolean", default: false },
    model: { type: "string" },
  },
});
const settings: Settings = { ...values, every: Number(values.every), only: new RegExp(values.only) };
const suites = (positionals.length > 0 ? positionals : ["trf", "encoder"]).map((name) => {
  const suite = SUITES.get(name);
  if (!suite) throw new Error(`There is no suite "${name}". The suites are ${[...SUITES.keys()].join(", ")}.`);
  return suite;
});

await bundleContenders();
const [version] = execFileSync(settings.runtime, ["--version"], { encoding: "utf8" }).split("\n");
console.log(`${version} on ${cpus().length} × ${cpus()[0].model}`);
for (const suite of suites) await suite(settings);
