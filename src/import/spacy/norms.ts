import { invalidModel } from "../../errors.ts";
import { packIds } from "../../pipelines/cnn/id-index.ts";
import type { NormTable } from "../../pipelines/cnn/types.ts";
import { type Files, isStrings, requiredFile, unsupportedModel } from "../files.ts";
import { field, readMsgpack } from "../formats/msgpack.ts";

/** These compute NORM in Python code of their own. */
const OWN_NORMS = ["hi", "ht", "ne"];

export const NO_NORMS: NormTable = { ids: "", norms: [] };

/** The pipeline's `lexeme_norm` table, which may be empty. */
export async function readNorms(files: Files, language: string): Promise<NormTable> {
  if (OWN_NORMS.includes(language)) {
    const feature = `the NORM function of the language "${language}"`;
    throw unsupportedModel(files.name, feature, "Train the pipeline with LOWER in place of NORM.");
  }
  const file = await requiredFile(files, "vocab/lookups.bin");
  const tables = await readMsgpack(file);
  const table = field(tables, "lexeme_norm") ?? new Map();
  const malformed = () => invalidModel(file.name, "it does not hold spaCy's lookup tables");
  if (!(tables instanceof Map) || !(table instanceof Map)) throw malformed();
  const norms = [...table.values()];
  if (!isStrings(norms)) throw malformed();
  const ids = BigUint64Array.from(table.keys(), (id) => {
    if (typeof id !== "bigint" && !Number.isInteger(id)) throw malformed();
    return BigInt(id);
  });
  return { ids: packIds(new Uint32Array(ids.buffer)), norms };
}
