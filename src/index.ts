import { platform } from "#platform";
import { atPrecision } from "./engine.ts";
import { kindOf, SpanwiseError } from "./errors.ts";
import { openModel } from "./open.ts";
import { checkOptions } from "./recognizer/checks.ts";
import { createRecognizer } from "./recognizer/recognizer.ts";
import type { ModelSource } from "./store/types.ts";
import type { LoadOptions, Recognizer } from "./types.ts";

export { type ErrorCode, SpanwiseError } from "./errors.ts";
export { pull, type PulledModel } from "./pull.ts";
export type { Precision } from "./runtime/types.ts";
export type { FileReader, ModelSource, Progress } from "./store/types.ts";
export type * from "./types.ts";

/**
 * Loads a model: with no source, the built-in one, which needs no network.
 *
 * @example
 * const ner = await load();
 * await ner.entities("Tim Cook visited Paris.");
 * await ner.entities("She takes ibuprofen.", { types: ["drug"] });
 */
export async function load(source?: ModelSource, options: LoadOptions = {}): Promise<Recognizer> {
  checkOptions(options, ["precision", "threads", "onProgress", "signal"]);
  return createRecognizer(await openModel(source, options), options);
}

/** Saves any model that `load` reads as a spanwise model, which loads faster and from any static host. */
export async function convert(
  source: ModelSource | undefined,
  folder: string,
  options: Omit<LoadOptions, "threads"> = {},
): Promise<void> {
  checkOptions(options, ["precision", "onProgress", "signal"]);
  if (typeof folder !== "string" || folder === "") {
    throw new SpanwiseError(
      "INVALID_OPTION",
      `convert() needs the path of a folder to write, not ${folder === "" ? '""' : kindOf(folder)}.`,
    );
  }
  const model = atPrecision(await openModel(source, options), options.precision);
  // What cannot be loaded is refused now, not on the machine that the folder is meant for.
  (await createRecognizer(model, { threads: 1, signal: options.signal })).dispose();
  const { modelFiles } = await import("./model/save.ts");
  await platform.writeFolder(folder, modelFiles(model));
}
