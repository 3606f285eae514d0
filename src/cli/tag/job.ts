import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import pkg from "../../../package.json" with { type: "json" };
import type { Recognizer } from "../../types.ts";
import { walk, type Source } from "../read/sources.ts";
import { hashFile, type Job } from "./journal.ts";

/** Describes a run by its inputs' content, its model and every option that shapes the output. */
export async function describeJob(
  sources: readonly Source[],
  ner: Recognizer,
  model: string | undefined,
  options: Record<string, unknown>,
): Promise<Job> {
  const input = createHash("sha256");
  for (const { path, size } of sources) await hashFile(path, input.update(JSON.stringify([path, size])));
  return {
    "the input": input.digest("hex"),
    "the model": [model, ner.name, await stampOf(model)],
    "the version of spanwise": pkg.version,
    ...Object.fromEntries(Object.entries(options).map(([name, value]) => [`--${name}`, value])),
  };
}

/** Changes when a model on disk is trained or converted again under the same name. */
async function stampOf(model: string | undefined): Promise<string | undefined> {
  const stats = model === undefined ? undefined : await stat(model).catch(() => undefined);
  if (!stats) return undefined;
  const stamp = createHash("sha256");
  for await (const { path } of stats.isDirectory() ? walk(model!) : [{ path: model! }]) await hashFile(path, stamp);
  return stamp.digest("hex");
}
