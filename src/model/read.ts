import { type ByteFile, refuseImpostor } from "../bytes.ts";
import { invalidModel, messageOf, SpanwiseError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Graph } from "../onnx/graph.ts";
import { readGraph } from "../onnx/read.ts";
import type { Folder } from "../store/types.ts";
import { checkManifest } from "./check-manifest.ts";
import { encoderHash } from "./encoder-hash.ts";
import { type Manifest, stemOf } from "./manifest.ts";
import type { Model } from "./types.ts";

/** Weights are read nearly in the order in which they are stored: a layer may lie across two files. */
const OPEN_WEIGHT_FILES = 2;

async function readJson<T>(file: ByteFile): Promise<T> {
  await refuseImpostor(file);
  if (file.size > LIMITS.tableBytes) {
    throw new SpanwiseError(
      "LIMIT_EXCEEDED",
      `${file.name} is larger than ${LIMITS.tableBytes / 2 ** 20} MiB, the limit for a table.`,
    );
  }
  const text = new TextDecoder().decode(await file.read(0, file.size));
  try {
    return JSON.parse(text) as T;
  } catch (cause) {
    throw invalidModel(file.name, `it is not JSON (${messageOf(cause)})`, cause);
  }
}

/** Reads a spanwise model's tables and graphs. Each weight file is fetched and verified when it is first needed. */
export async function readModel(folder: Folder, manifestFile: ByteFile): Promise<Model> {
  const manifest = checkManifest(await readJson(manifestFile), manifestFile.name);
  const { files, encoder, transition, spans } = manifest;
  await checkHeads(manifest, manifestFile.name);
  folder.expect(Object.values(files));

  async function open(path: string): Promise<ByteFile> {
    const file = await folder.open(path, files[path]);
    if (!file) throw invalidModel(folder.name, `its file ${path} is missing`);
    return file;
  }
  const table = async <T>(path: string): Promise<T> => readJson(await open(path));

  async function graph(path: string): Promise<Graph> {
    let recent: [string, Promise<ByteFile>][] = [];
    return readGraph(await open(path), async (weightFile) => {
      if (!Object.hasOwn(files, weightFile) || !weightFile.startsWith(stemOf(path))) return undefined;
      const entry = recent.find(([name]) => name === weightFile) ?? [weightFile, open(weightFile)];
      recent = [entry, ...recent.filter((other) => other !== entry)].slice(0, OPEN_WEIGHT_FILES);
      return entry[1];
    });
  }

  return {
    name: manifest.name,
    words: await table(manifest.words),
    encoder:
      encoder.kind === "cnn"
        ? { kind: "cnn", graph: await graph(encoder.graph), features: await table(encoder.features) }
        : {
            kind: "transformer",
            graph: await graph(encoder.graph),
            pieces: await table(encoder.pieces),
            windows: encoder.windows,
          },
    transition: transition && {
      precompute: await graph(transition.precompute),
      step: await graph(transition.step),
      actions: transition.actions,
      rulers: transition.rulers ? await table(transition.rulers) : undefined,
    },
    spans: spans && { spans: await graph(spans.spans), types: await graph(spans.types), maxWidth: spans.maxWidth },
  };
}

async function checkHeads({ encoder, files, transition, spans }: Manifest, file: string): Promise<void> {
  const hash = await encoderHash(encoder.graph, files);
  for (const [name, head] of Object.entries({ transition, span: spans })) {
    if (head && head.encoder !== hash) {
      throw new SpanwiseError(
        "INVALID_MODEL",
        `${file}: the ${name} head belongs to the encoder ${head.encoder}, not to this model's (${hash}). ` +
          "Use the head with its own encoder, or train it again on this one.",
      );
    }
  }
}
