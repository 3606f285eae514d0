import { invalidModel } from "../../errors.ts";
import type { CnnEncoder } from "../../model/types.ts";
import type { Word } from "../../text/types.ts";
import { createBatcher } from "../batcher.ts";
import type { Compile, Encoder } from "../types.ts";
import { createFeaturizer, isEmbeddable } from "./features.ts";
import type { CnnFeatures } from "./types.ts";

/** Words in a run. Its halo adds 3% to the work of spaCy's models, and its activations stay in the L2 cache. */
const RUN = 256;

/** `words[start, end)`, and around them a halo of the words that can change their vectors. */
interface Chunk {
  words: Word[];
  start: number;
  end: number;
}

function* chunksOf(blocks: Iterable<Word[]>, halo: number): Generator<Chunk> {
  let words: Word[] = [];
  let start = 0;
  for (const block of blocks) {
    for (const word of block) {
      if (words.length === start + RUN + halo) {
        const end = start + RUN;
        yield { words, start, end };
        start = Math.min(halo, end);
        words = words.slice(end - start);
      }
      words.push(word);
    }
  }
  if (words.length > start) yield { words, start, end: words.length };
}

/** A converted model's features come from a file. */
function isWellFormed(features: CnnFeatures | null): boolean {
  const isCount = (value: number) => Number.isInteger(value) && value >= 0;
  const isPacked = (ids: unknown) =>
    typeof ids === "string" && ids.length % 4 === 0 && !/[^+/-9A-Za-z=]|=[^=]|===/.test(ids);
  if (!features || !Array.isArray(features.columns) || !isCount(features.reach)) return false;
  const { columns, norms, vectors } = features;
  return (
    columns.every((column) => isEmbeddable(column?.attribute) && column.rows > 0 && isCount(column.seed)) &&
    isPacked(norms?.ids) &&
    Array.isArray(norms.norms) &&
    norms.norms.every((norm) => typeof norm === "string") &&
    (!vectors || (isPacked(vectors.ids) && Array.isArray(vectors.counts) && isCount(vectors.missing)))
  );
}

export async function createCnnEncoder({ graph, features }: CnnEncoder, compile: Compile): Promise<Encoder> {
  const width = graph.outputs[0]?.dims.at(-1);
  if (typeof width !== "number" || !isWellFormed(features)) {
    throw invalidModel(graph.name, "it is not a CNN encoder with its features");
  }
  const featurize = createFeaturizer(features);
  const batcher = createBatcher(await compile(graph));
  return {
    width,
    async *encode(blocks, signal) {
      for (const { words, start, end } of chunksOf(blocks, features.reach)) {
        const [{ data }] = await batcher.run(featurize(words), words.length, signal);
        const run = words.slice(start, end);
        const vectors = data.subarray(start * width, end * width) as Float32Array;
        yield { words: run, vectors, encoded: run.map(() => true) };
      }
    },
  };
}
