import type { Engine } from "../engine.ts";
import { SpanwiseError } from "../errors.ts";
import { misfitsOf, type Dataset } from "../eval/dataset.ts";
import type { Misfit } from "../eval/example.ts";
import type { SpanHead } from "../model/types.ts";
import { typeName } from "../pipelines/spans/options.ts";
import { TypeVectors } from "../pipelines/spans/type-vectors.ts";
import type { NameEncoder } from "../pipelines/types.ts";
import { tunedHead } from "./graphs.ts";
import { fitCorrection } from "./regression.ts";
import { drawSamples, type Sample } from "./samples.ts";

export interface TrainProgress {
  stage: "encoding" | "fitting" | "checking";
  done: number;
  total: number;
}

export interface TuneOptions {
  onProgress?: (progress: TrainProgress) => void;
  signal?: AbortSignal;
}

export async function tune(
  engine: Engine & { encoder: NameEncoder },
  head: SpanHead,
  data: Dataset,
  { onProgress, signal }: TuneOptions,
): Promise<{ head: SpanHead; misfits: Misfit[] }> {
  const { encoder, tokenizer, compile } = engine;
  const stage = (name: TrainProgress["stage"]) => ({
    onProgress: (done: number, total: number) => onProgress?.({ stage: name, done, total }),
    signal,
  });
  const tokenize = (text: string) => [...tokenizer.blocks(text)].flat();
  const misfits = data.examples.map((example) => misfitsOf(example, tokenize, head.maxWidth));
  const typeNames = data.types.map(typeName);
  const { matrix } = await new TypeVectors(encoder, await compile(head.types)).table(typeNames, signal);

  const samples = await drawSamples({ engine, head, data, types: matrix, misfits, ...stage("encoding") });
  if (!samples.some((sample) => sample.answers.length > 0)) {
    const [misfit] = misfits.flat();
    const example = misfit ? ` At line ${misfit.line}, "${misfit.text}" does not: ${misfit.reason}.` : "";
    throw new SpanwiseError("INVALID_DATA", `There is no label that fits the words to learn from.${example}`);
  }
  const correction = await fitCorrection(samples, { compile, ...stage("fitting") });

  const names = await Promise.all(typeNames.map((name) => encoder.encodeName(name.split(" "), signal)));
  const kinds = kindsIn(samples, names.length);
  return { head: tunedHead(head, { ...correction, names, kinds }, matrix.dims[0]), misfits: misfits.flat() };
}

/** A type is a kind of those that mostly follow it on one range. Types that never share a range exclude each other. */
function kindsIn(samples: readonly Sample[], types: number): boolean[][] {
  const votes = Array.from({ length: types }, () => new Int32Array(types));
  for (const { answers } of samples) {
    for (const [at, finer] of answers.entries()) for (const broader of answers.slice(at + 1)) votes[broader][finer]++;
  }
  return votes.map((row, broader) => Array.from(row, (count, finer) => count > votes[finer][broader]));
}
