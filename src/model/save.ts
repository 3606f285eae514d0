import type { Graph } from "../onnx/graph.ts";
import { writeGraph } from "../onnx/write.ts";
import { sha256 } from "../store/checksum.ts";
import { encoderHash } from "./encoder-hash.ts";
import { FORMAT_VERSION, MANIFEST, type Manifest } from "./manifest.ts";
import type { Model } from "./types.ts";

type NamedBytes = [name: string, bytes: Uint8Array];

const json = (value: unknown, indent?: number): Uint8Array =>
  new TextEncoder().encode(`${JSON.stringify(value, null, indent)}\n`);

async function* contents({ words, encoder, transition, spans }: Model): AsyncGenerator<NamedBytes> {
  yield ["words.json", json(words)];
  yield encoder.kind === "cnn" ? ["features.json", json(encoder.features)] : ["pieces.json", json(encoder.pieces)];
  if (transition?.rulers) yield ["rulers.json", json(transition.rulers)];
  const graphs: Record<string, Graph | undefined> = {
    encoder: encoder.graph,
    precompute: transition?.precompute,
    transition: transition?.step,
    spans: spans?.spans,
    types: spans?.types,
  };
  for (const [stem, graph] of Object.entries(graphs)) if (graph) yield* writeGraph(graph, stem);
}

/** A model's files, one at a time, with the manifest last. */
export async function* modelFiles(model: Model): AsyncGenerator<NamedBytes> {
  const files: Manifest["files"] = {};
  for await (const [name, bytes] of contents(model)) {
    files[name] = { size: bytes.length, sha256: await sha256(bytes) };
    yield [name, bytes];
  }
  const { name, encoder, transition, spans } = model;
  const graph = "encoder.onnx";
  const hash = await encoderHash(graph, files);
  const manifest: Manifest = {
    format: "spanwise",
    version: FORMAT_VERSION,
    name,
    words: "words.json",
    encoder:
      encoder.kind === "cnn"
        ? { kind: "cnn", graph, features: "features.json" }
        : { kind: "transformer", graph, pieces: "pieces.json", windows: encoder.windows },
    transition: transition && {
      encoder: hash,
      precompute: "precompute.onnx",
      step: "transition.onnx",
      actions: transition.actions,
      rulers: transition.rulers && "rulers.json",
    },
    spans: spans && { encoder: hash, spans: "spans.onnx", types: "types.onnx", maxWidth: spans.maxWidth },
    files,
  };
  yield [MANIFEST, json(manifest, 2)];
}
