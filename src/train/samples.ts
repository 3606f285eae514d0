import type { Engine } from "../engine.ts";
import { rangeKey, type Dataset } from "../eval/dataset.ts";
import { textOf, type Example, type Label, type Misfit } from "../eval/example.ts";
import { inOrder } from "../eval/in-order.ts";
import { seededRandom } from "../eval/random.ts";
import type { SpanHead } from "../model/types.ts";
import { sigmoid } from "../pipelines/spans/candidates.ts";
import { SpanChunker, type Chunk } from "../pipelines/spans/chunks.ts";
import type { Tensor } from "../runtime/types.ts";
import { wordsOf } from "../text/words.ts";
import { withHiddenOutput } from "./graphs.ts";

/** Roughly the most negatives that are held, however long the data is. */
const NEGATIVES = 60_000;
const NEGATIVES_PER_CHARACTER = 0.5;

/** A span to learn from. */
export interface Sample {
  /** The span's hidden layer, then its first and its last word's vector. */
  features: Float32Array;
  /** What the untuned head says, for each type. */
  logits: Float32Array;
  /** The types that it has. */
  answers: readonly number[];
  /** The types that it was checked for. The others teach nothing. */
  asked: readonly number[];
  /** How many spans it stands for. */
  weight: number;
}

interface Job {
  engine: Engine;
  head: SpanHead;
  data: Dataset;
  /** [size, types] */
  types: Tensor;
  misfits: readonly Misfit[][];
  onProgress(done: number, total: number): void;
  signal?: AbortSignal;
}

/** Encodes the examples, and keeps every labelled span and a draw of the others. */
export async function drawSamples({ engine, head, data, types, misfits, onProgress, signal }: Job): Promise<Sample[]> {
  const program = await engine.compile(withHiddenOutput(head.spans));
  const characters = data.examples.reduce((sum, { input }) => sum + textOf(input).length, 0);
  const thinning = Math.min(1, NEGATIVES / (NEGATIVES_PER_CHARACTER * characters));
  const column = new Map(data.types.map((type, index) => [type, index]));
  const count = data.types.length;

  async function samplesOf([index, example]: [number, Required<Example>]): Promise<Sample[]> {
    const { input } = example;
    const random = seededRandom(index);
    const asked = example.types.map((type) => column.get(type)!);
    const labels = new Labels(example.spans, misfits[index], column);
    const chunker = new SpanChunker(engine.encoder.width, head.maxWidth);
    const blocks = typeof input === "string" ? engine.tokenizer.blocks(input) : wordsOf(input);
    const samples: Sample[] = [];
    for await (const run of engine.encoder.encode(blocks, signal)) {
      for (const chunk of chunker.chunks(run)) {
        const [scored, hidden] = program.run([...chunk.inputs, types]);
        for (const [span, first] of chunk.first.entries()) {
          const last = chunk.last[span];
          const range = { start: chunk.words[first].start, end: chunk.words[last].end };
          const answers = labels.typesAt(range);
          if (answers.length === 0 && labels.isInDoubt(range)) continue;
          const logits = scored.data.subarray(span * count, (span + 1) * count);
          const difficulty = Math.max(
            200 * sigmoid(Math.max(...logits)),
            priorDifficulty(last - first, labels.touches(range)),
          );
          const chance = answers.length > 0 ? 1 : thinning * Math.min(1, difficulty);
          if (random() >= chance) continue;
          const features = featuresOf(chunk, span, hidden);
          samples.push({ features, logits: Float32Array.from(logits), answers, asked, weight: 1 / chance });
        }
      }
    }
    return samples;
  }

  const all: Sample[][] = [];
  for await (const [, samples] of inOrder([...data.examples.entries()], samplesOf)) {
    onProgress(all.push(samples), data.examples.length);
  }
  return all.flat();
}

/** Short spans, and those that share an end with a label, are the ones that tuning may wrongly lift. */
function priorDifficulty(extraWords: number, touchesLabel: boolean): number {
  return (touchesLabel ? 1 : 0.4) / (1 + extraWords) ** (touchesLabel ? 0.7 : 1.3);
}

function featuresOf({ inputs: [words], first, last }: Chunk, span: number, hidden: Tensor): Float32Array {
  const row = ({ dims, data }: Tensor, index: number) => data.subarray(index * dims[1], (index + 1) * dims[1]);
  const features = new Float32Array(hidden.dims[1] + 2 * words.dims[1]);
  features.set(row(hidden, span));
  features.set(row(words, first[span]), hidden.dims[1]);
  features.set(row(words, last[span]), hidden.dims[1] + words.dims[1]);
  return features;
}

type Range = Pick<Label, "start" | "end">;

/** One example's labels, by position. */
class Labels {
  readonly #types = new Map<string, number[]>();
  readonly #starts: Set<number>;
  readonly #ends: Set<number>;
  readonly #doubtful = new Set<number>();

  constructor(spans: readonly Label[], misfits: readonly Label[], column: ReadonlyMap<string, number>) {
    for (const span of spans) this.#types.set(rangeKey(span), [...this.typesAt(span), column.get(span.label)!]);
    this.#starts = new Set(spans.map((span) => span.start));
    this.#ends = new Set(spans.map((span) => span.end));
    for (const { start, end } of misfits) for (let at = start; at < end; at++) this.#doubtful.add(at);
  }

  typesAt(range: Range): readonly number[] {
    return this.#types.get(rangeKey(range)) ?? [];
  }

  touches({ start, end }: Range): boolean {
    return this.#starts.has(start) || this.#ends.has(end);
  }

  /** A span that overlaps a label which does not fit the words is no answer, but it is no negative either. */
  isInDoubt({ start, end }: Range): boolean {
    for (let at = start; at < end && this.#doubtful.size > 0; at++) if (this.#doubtful.has(at)) return true;
    return false;
  }
}
