import { modelIn } from "./open.ts";
import { checkOptions } from "./recognizer/checks.ts";
import { openFolder } from "./store/index.ts";
import type { ModelSource, SourceOptions } from "./store/types.ts";

export interface PulledModel {
  name: string;
  /** How many files the model is read from, and their size together. */
  files: number;
  bytes: number;
}

/** Fetches and checks all that `load` would read, so that a later `load` of the same source needs no network. */
export async function pull(source: ModelSource, options: SourceOptions = {}): Promise<PulledModel> {
  checkOptions(options, ["onProgress", "signal"]);
  const folder = await openFolder(source, options);
  const sizes = new Map<string, number>();
  const { name, encoder, transition, spans } = await modelIn({
    ...folder,
    async open(path, expected) {
      const file = await folder.open(path, expected);
      if (file) sizes.set(path, file.size);
      return file;
    },
  });
  // A file of weights is opened only when one of them is read.
  for (const graph of [encoder.graph, transition?.precompute, transition?.step, spans?.spans, spans?.types]) {
    for (const { bytes } of graph?.weights.values() ?? []) await bytes.read(0, 0);
  }
  return { name, files: sizes.size, bytes: [...sizes.values()].reduce((sum, size) => sum + size, 0) };
}
