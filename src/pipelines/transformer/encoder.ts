import { invalidModel, throwIfAborted } from "../../errors.ts";
import type { TransformerEncoder, Windowing } from "../../model/types.ts";
import { NAME_CASING } from "../../text/casing.ts";
import { createPieceEncoder } from "../../text/pieces.ts";
import { BATCH_ROWS, createBatcher } from "../batcher.ts";
import { isTurnDue, takeTurn } from "../pace.ts";
import type { Compile, Encoder, NameEncoder } from "../types.ts";
import { Pooler } from "./pooling.ts";
import { FRAME_CASING, type Window, windowsOf } from "./windows.ts";

/** Attention's cost grows with the square of this. spaCy's models use 144. */
const LARGEST_WINDOW = 8192;

function isSound({ size, stride, frame, bos, eos }: Windowing): boolean {
  const areCounts = [size, stride, bos, eos].every((value) => Number.isInteger(value) && value >= 0);
  return areCounts && stride > 0 && stride <= size && size <= LARGEST_WINDOW && ["document", "window"].includes(frame);
}

export async function createTransformerEncoder(
  source: TransformerEncoder,
  compile: Compile,
): Promise<Encoder & NameEncoder> {
  const { windows } = source;
  if (!isSound(windows)) throw invalidModel(source.graph.name, "its window, stride or frame makes no sense");
  const pieces = createPieceEncoder(source.pieces);
  const program = await compile(source.graph);
  const [, , width] = program.outputs[0].dims;
  const takesIds = program.inputs.every((port) => port.type !== "float32" && port.dims.length === 2);
  if (typeof width !== "number" || !takesIds || ![1, 2].includes(program.inputs.length)) {
    throw invalidModel(program.name, "it is not an encoder from piece ids [batch, pieces] to [batch, pieces, width]");
  }
  const batcher = createBatcher(program);

  /** [pieces, width] */
  async function run(ids: number[], casing: number[], signal?: AbortSignal): Promise<Float32Array> {
    const inputs = [ids, casing]
      .slice(0, program.inputs.length)
      .map((row) => ({ dims: [1, row.length], data: Int32Array.from(row) }));
    const [{ data }] = await batcher.run(inputs, ids.length, signal);
    if (data.length !== ids.length * Number(width))
      throw invalidModel(program.name, "it does not give a vector for each piece");
    return data as Float32Array;
  }

  async function runWindow({ ids, casing }: Window, signal?: AbortSignal): Promise<Float32Array> {
    if (ids.length === 0) return new Float32Array();
    if (windows.frame === "document") return run(ids, casing, signal);
    const framed = await run([windows.bos, ...ids, windows.eos], [FRAME_CASING, ...casing, FRAME_CASING], signal);
    return framed.subarray(Number(width), -Number(width));
  }

  return {
    width,
    async *encode(blocks, signal) {
      const pooler = new Pooler(width);
      // A document keeps a batch's worth of windows under way, so that it fills batches even when alone.
      const underWay: { window: Window; vectors: Promise<Float32Array> }[] = [];
      const ahead = Math.ceil(BATCH_ROWS / windows.size) + 1;
      for (const window of windowsOf(blocks, pieces, windows)) {
        if (isTurnDue()) await takeTurn();
        throwIfAborted(signal);
        if (!window) continue;
        const vectors = runWindow(window, signal);
        // Only the first failure is thrown, from the await below.
        vectors.catch(() => {});
        underWay.push({ window, vectors });
        for (const oldest of underWay.splice(0, underWay.length - ahead))
          yield* pooler.add(oldest.window, await oldest.vectors);
      }
      for (const { window, vectors } of underWay) yield* pooler.add(window, await vectors);
    },

    async encodeName(words, signal) {
      const ids = words.flatMap((text, at) => pieces.encode({ text, isSpace: false }, at > 0));
      const mean = new Float32Array(width);
      const parts = Math.max(1, Math.ceil(ids.length / windows.size));
      const rows = ids.length + 2 * parts;
      // A name of 200 characters can have more pieces than the encoder has positions.
      for (let part = 0; part < parts; part++) {
        const framed = [windows.bos, ...ids.slice(part * windows.size, (part + 1) * windows.size), windows.eos];
        const vectors = await run(
          framed,
          framed.map(() => NAME_CASING),
          signal,
        );
        for (let at = 0; at < vectors.length; at++) mean[at % width] += vectors[at] / rows;
      }
      return mean;
    },
  };
}
