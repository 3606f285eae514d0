import { SpanwiseError } from "./errors.ts";
import { MANIFEST } from "./model/manifest.ts";
import { readModel } from "./model/read.ts";
import type { Model } from "./model/types.ts";
import { openFolder } from "./store/index.ts";
import type { Folder, ModelSource, SourceOptions } from "./store/types.ts";

/** Finds out what kind of model a folder holds, and reads all but its weights. */
export async function modelIn(folder: Folder): Promise<Model> {
  const manifest = await folder.open(MANIFEST);
  // A bundle that only loads spanwise's own models never fetches the importers.
  const model = manifest
    ? await readModel(folder, manifest)
    : await (await import("./import/index.ts")).importModel(folder);
  if (!model) {
    throw new SpanwiseError(
      "MODEL_NOT_FOUND",
      `${folder.name} holds no model: it has no ${MANIFEST} (a spanwise model), config.cfg (a spaCy pipeline) or ` +
        "spacy_config.json (a three-graph export).",
    );
  }
  await folder.accept?.();
  return model;
}

export async function openModel(source: ModelSource | undefined, options: SourceOptions = {}): Promise<Model> {
  return modelIn(await openFolder(source, options));
}
