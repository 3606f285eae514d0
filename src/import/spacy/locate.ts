import type { ByteFile } from "../../bytes.ts";
import { SpanwiseError } from "../../errors.ts";
import type { Folder } from "../../store/types.ts";
import { type Files, optionalFile, readJsonObject, subfolder } from "../files.ts";

export interface Pipeline {
  files: Files;
  config: ByteFile;
}

/** The name and version that a meta.json gives its package, if they can name folders. */
export async function readPackageName(files: Files): Promise<{ name: string; version: string } | undefined> {
  const file = await optionalFile(files, "meta.json");
  if (!file) return undefined;
  const { lang, name, version } = await readJsonObject(file);
  const isPlain = [lang, name, version].every((part) => typeof part === "string" && /^[^/\\]+$/.test(part));
  return isPlain ? { name: `${lang}_${name}`, version: `${version}` } : undefined;
}

async function pipelineAt(files: Files): Promise<Pipeline | undefined> {
  const config = await optionalFile(files, "config.cfg");
  return config && { files, config };
}

/** The pipeline in a folder that is one, or is a package (`NAME-VERSION/`), or is an sdist (`NAME/NAME-VERSION/`). */
export async function findPipeline(files: Files): Promise<Pipeline | undefined> {
  const own = await pipelineAt(files);
  const meta = own ? undefined : await readPackageName(files);
  if (!meta) return own;
  const versioned = `${meta.name}-${meta.version}`;
  return (await pipelineAt(subfolder(files, versioned))) ?? pipelineAt(subfolder(files, `${meta.name}/${versioned}`));
}

/** The one pipeline a level down, where an unpacked wheel or sdist has it. */
export async function findNestedPipeline(folder: Folder): Promise<Pipeline | undefined> {
  const found: Pipeline[] = [];
  for (const name of await folder.subfolders()) {
    const pipeline = await findPipeline(subfolder(folder, name));
    if (pipeline) found.push(pipeline);
  }
  if (found.length <= 1) return found[0];
  const names = found.map(({ files }) => files.name).join(", ");
  throw new SpanwiseError("MODEL_NOT_FOUND", `${folder.name} holds several pipelines. Load one of them: ${names}.`);
}
