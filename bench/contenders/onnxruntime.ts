// onnxruntime runs the encoder. It has no tokenizer or decoder, so it borrows ours.

import type * as OnnxRuntime from "onnxruntime-web";
import { openBackend } from "../../src/backend/index.ts";
import { openModel } from "../../src/open.ts";
import { Pooler } from "../../src/pipelines/transformer/pooling.ts";
import { FRAME_CASING, windowsOf } from "../../src/pipelines/transformer/windows.ts";
import { createTransitionHead } from "../../src/pipelines/transition/head.ts";
import { compile } from "../../src/runtime/compile.ts";
import { toCodePoints } from "../../src/text/offsets.ts";
import { createPieceEncoder } from "../../src/text/pieces.ts";
import { createTokenizer } from "../../src/text/tokenizer.ts";
import type { Contender, Found, Host, Spec } from "../harness/protocol.ts";

type OnnxSpec = Spec & { engine: "onnxruntime-web" | "onnxruntime-node" };
type Encode = (ids: number[], casing?: number[]) => Promise<{ dims: readonly number[]; data: Float32Array }>;

async function startSession(spec: OnnxSpec, host: Host): Promise<Encode> {
  const ort: typeof OnnxRuntime = await import(spec.engine);
  ort.env.wasm.numThreads = spec.threads ?? 1;
  const folder = spec.graph.replace(/[^/]*$/, "");
  const options = {
    graphOptimizationLevel: "all",
    intraOpNumThreads: spec.threads ?? 1,
    interOpNumThreads: 1,
    ...(spec.foldWeights && { extra: { session: { disable_quant_qdq: "1" } } }),
    ...(spec.weights && {
      externalData: await Promise.all(
        spec.weights.map(async (path) => ({ path, data: await host.read(folder + path) })),
      ),
    }),
  } as const;
  const session =
    spec.engine === "onnxruntime-node"
      ? await ort.InferenceSession.create(host.locate(spec.graph), options)
      : await ort.InferenceSession.create(await host.read(spec.graph), options);
  return async (...rows) => {
    const tensor = (row: number[] = []) => new ort.Tensor("int64", BigInt64Array.from(row, BigInt), [1, row.length]);
    const outputs = await session.run(
      Object.fromEntries(session.inputNames.map((name, at) => [name, tensor(rows[at])])),
    );
    const { dims, data } = outputs[session.outputNames[0]];
    return { dims, data: data as Float32Array };
  };
}

export async function startOnnxRuntime(spec: OnnxSpec, host: Host): Promise<Contender> {
  const encode = await startSession(spec, host);
  const { words, encoder, transition } = await openModel(host.locate(spec.model));
  if (encoder.kind !== "transformer" || !transition) throw new Error(`${spec.model} is not a transformer pipeline.`);
  const { windows } = encoder;
  const [tokenizer, pieces, backend] = [
    createTokenizer(words),
    createPieceEncoder(encoder.pieces),
    await openBackend(1),
  ];
  const width = Number(transition.precompute.inputs[0].dims.at(-1));
  const head = await createTransitionHead(transition, width, (graph) => compile(graph, backend));
  const isFramed = windows.frame === "window";

  return {
    encode,
    async tag(texts) {
      const entities: Found[][] = [];
      let inEncoder = 0;
      for (const text of texts) {
        const [pooler, decoder, offset] = [new Pooler(width), head.decoder(), toCodePoints(text)];
        for (const window of windowsOf(tokenizer.blocks(text), pieces, windows)) {
          if (!window) continue;
          const began = performance.now();
          const { data } = isFramed
            ? await encode([windows.bos, ...window.ids, windows.eos], [FRAME_CASING, ...window.casing, FRAME_CASING])
            : await encode(window.ids);
          inEncoder += performance.now() - began;
          for (const run of pooler.add(window, isFramed ? data.subarray(width, -width) : data)) decoder.push(run);
        }
        entities.push(decoder.finish().map(({ start, end, label }) => [offset(start), offset(end), label]));
      }
      return spec.encoderOnly ? { entities, milliseconds: inEncoder } : { entities };
    },
  };
}
