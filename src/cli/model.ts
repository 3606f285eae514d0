import { load } from "../index.ts";
import type { Recognizer } from "../types.ts";
import { loadOptions, type ModelValues } from "./options.ts";
import { withByteProgress } from "./progress.ts";

export function loadModel(values: ModelValues): Promise<Recognizer> {
  const options = loadOptions(values);
  return withByteProgress("Loading the model", (onProgress) => load(values.model, { ...options, onProgress }));
}
