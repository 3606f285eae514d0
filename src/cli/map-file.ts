import { readFile, realpath, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SpanwiseError } from "../errors.ts";
import { checkMap, type RedactionMap } from "../redact/map.ts";
import { fileError, readText, replaceFile } from "./files.ts";
import { say } from "./terminal.ts";

export async function readMap(path: string): Promise<RedactionMap> {
  const text = await readText(path);
  try {
    return checkMap(JSON.parse(text));
  } catch (error) {
    if (error instanceof SpanwiseError) throw new SpanwiseError(error.code, `${path}: ${error.message}`);
    // The parser's own message would quote the file, which is secret.
    throw new SpanwiseError("INVALID_DATA", `${path} is not a redaction map: it is not JSON.`);
  }
}

/**
 * Reads the map, if there is one, and saves what `update` makes of it, for its owner's eyes only. Runs that share a
 * map take turns, or two of them could give one placeholder to different values.
 */
export async function updateMap(path: string, update: (map?: RedactionMap) => Promise<RedactionMap>): Promise<void> {
  const lock = await takeLock(path);
  try {
    // An empty file, as mktemp leaves, is a new map.
    const exists = (await stat(path).catch(() => undefined))?.size;
    const updated = await update(exists ? await readMap(path) : undefined);
    await replaceFile(path, `${JSON.stringify(updated, null, 2)}\n`, 0o600);
  } finally {
    await rm(lock, { force: true });
  }
}

const POLL_MS = 50;
const POLLS_BEFORE_NOTICE = 200;

async function takeLock(path: string): Promise<string> {
  const target = await realpath(path).catch(() => path);
  const lock = join(dirname(target), `.${basename(target)}.lock`);
  const holder = () => readFile(lock, "utf8").catch(() => "");
  for (let polls = 1; ; polls++) {
    try {
      await writeFile(lock, String(process.pid), { flag: "wx" });
      return lock;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw fileError("write", path, error);
    }
    const pid = await holder();
    // Asked again, since the holder may have ended normally and a third run may have the lock by now.
    if (pid !== "" && !isRunning(Number(pid)) && pid === (await holder())) await rm(lock, { force: true });
    else await sleep(POLL_MS);
    if (polls === POLLS_BEFORE_NOTICE)
      say(`Waiting for another run that uses ${path}. If there is none, delete ${lock}.`);
  }
}

function isRunning(pid: number): boolean {
  try {
    // In a container, each run may get the number of the killed one before it.
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
