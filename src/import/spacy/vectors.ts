import { joinRanges, memoryFile } from "../../bytes.ts";
import { invalidModel } from "../../errors.ts";
import type { Weight } from "../../onnx/graph.ts";
import { packIds } from "../../pipelines/cnn/id-index.ts";
import type { VectorKeys } from "../../pipelines/cnn/types.ts";
import { type Files, optionalFile, readJsonObject, requiredFile, unsupportedModel } from "../files.ts";
import { readIntegerMap } from "../formats/msgpack.ts";
import { readNpyMatrix } from "../formats/npy.ts";
import { ANY, shaped } from "../layers.ts";

const ORTH = 65;

export interface StaticVectors {
  table: Weight;
  keys: VectorKeys;
}

/** A word without a vector gets zeros, but spaCy 3.0's layer took "row -1", the last, and models learned from that. */
export async function readStaticVectors(files: Files, missing: "zeros" | "last row"): Promise<StaticVectors> {
  const settings = await optionalFile(files, "vocab/vectors.cfg");
  if (settings) {
    const { mode = "default", attr = ORTH } = await readJsonObject(settings);
    const advice = "Only default vectors, keyed by ORTH, are supported.";
    if (mode !== "default") throw unsupportedModel(settings.name, `${JSON.stringify(mode)} vectors`, advice);
    if (attr !== ORTH) throw unsupportedModel(settings.name, `vectors keyed by ${JSON.stringify(attr)}`, advice);
  }
  const file = await requiredFile(files, "vocab/vectors");
  const table = shaped(await readNpyMatrix(file), [ANY, ANY], file.name, "its matrix");
  const [rows, width] = table.dims;
  const keys = await readKeys(files, rows);
  if (missing === "last row") return { table, keys: { ...keys, missing: rows - 1 } };
  const bytes = joinRanges([table.bytes, memoryFile("zeros", new Uint8Array(4 * width))]);
  return { table: { ...table, dims: [rows + 1, width], bytes }, keys: { ...keys, missing: rows } };
}

/** Sorted by row, the ids need no row numbers beside them. */
async function readKeys(files: Files, rows: number): Promise<Omit<VectorKeys, "missing">> {
  const file = await requiredFile(files, "vocab/key2row");
  const { keys, values } = await readIntegerMap(file);
  const counts = new Uint32Array(rows);
  for (let entry = 0; entry < values.length; entry++) {
    if (values[entry] >= rows) throw invalidModel(file.name, `it names row ${values[entry]} of only ${rows} vectors`);
    counts[values[entry]]++;
  }
  const next = new Uint32Array(rows);
  for (let row = 1; row < rows; row++) next[row] = next[row - 1] + counts[row - 1];
  const sorted = new Uint32Array(keys.length);
  for (let entry = 0; entry < values.length; entry++) {
    const position = next[values[entry]]++;
    sorted[2 * position] = keys[2 * entry];
    sorted[2 * position + 1] = keys[2 * entry + 1];
  }
  return { ids: packIds(sorted), counts: Array.from(counts) };
}
