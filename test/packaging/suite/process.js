// Node, Deno and Bun. The process must end by itself, with its last model not disposed of.
import { readFileSync } from "node:fs";
import process from "node:process";

const listeners = () => ["uncaughtException", "unhandledRejection"].map((name) => process.listenerCount(name)).join();
const before = listeners();
const { runSuite } = await import("./suite.js");
const { load } = await import("spanwise");
const report = await runSuite(JSON.parse(readFileSync("plan.json", "utf8")));
await (await load(undefined, { threads: 2 })).entities("Laura Bennett flew to London.");
if (listeners() !== before) throw new Error("A process-wide listener was added.");
console.log(JSON.stringify(report));
