import type { Model } from "../model/types.ts";
import type { Folder } from "../store/types.ts";
import { importExport, isExport } from "./export/export.ts";
import { findNestedPipeline, findPipeline } from "./spacy/locate.ts";
import { importPipeline } from "./spacy/pipeline.ts";

/** Reads a spaCy pipeline or its three-graph ONNX export. Gives undefined if the folder is neither. */
export async function importModel(folder: Folder): Promise<Model | undefined> {
  if (await isExport(folder)) return importExport(folder);
  const pipeline = (await findPipeline(folder)) ?? (await findNestedPipeline(folder));
  return pipeline && importPipeline(pipeline);
}
