import { throwIfAborted } from "../errors.ts";
import { seededRandom } from "../eval/random.ts";
import { GraphBuilder } from "../onnx/builder.ts";
import type { Graph } from "../onnx/graph.ts";
import { isTurnDue, takeTurn } from "../pipelines/pace.ts";
import { sigmoid } from "../pipelines/spans/candidates.ts";
import type { Compile } from "../pipelines/types.ts";
import type { Sample } from "./samples.ts";

const BATCH = 256;
const FEWEST_STEPS = 1000;
const FEWEST_EPOCHS = 8;
const RATE = 0.01;
/** The pull towards the untuned head. It stays the same as data grows, so more labels move the head further. */
const PRIOR = 10;
/** F1 is best when a span is kept well before it is likelier than not. */
const POSITIVE_WEIGHT = 10;
/** Larger than the other features, so that the prior holds the bias only lightly. */
const BIAS_FEATURE = 4;

/** What to add to each type's logit: `features . weights + bias`. */
export interface Correction {
  /** [features, types] */
  weights: Float32Array;
  bias: Float32Array;
}

interface Job {
  compile: Compile;
  onProgress(done: number, total: number): void;
  signal?: AbortSignal;
}

/** Logistic regression on top of the untuned logits. The problem is convex, so there is nothing to tune or restart. */
export async function fitCorrection(
  samples: readonly Sample[],
  { compile, onProgress, signal }: Job,
): Promise<Correction> {
  const types = samples[0].logits.length;
  const mean = meanFeatures(samples);
  // The last feature is a constant, whose weights are the bias.
  const size = mean.length + 1;
  const [forward, backward] = [await compile(product(size, types, false)), await compile(product(size, types, true))];
  const weights = { dims: [size, types], data: new Float32Array(size * types) };
  const features = { dims: [BATCH, size], data: new Float32Array(BATCH * size) };
  const errors = { dims: [BATCH, types], data: new Float32Array(BATCH * types) };
  const adam = new Adam(weights.data);
  const next = shuffledForever(samples);
  const steps = Math.max(FEWEST_STEPS, Math.ceil((FEWEST_EPOCHS * samples.length) / BATCH));

  for (let step = 1; step <= steps; step++) {
    const batch = Array.from({ length: BATCH }, next);
    for (const [row, sample] of batch.entries()) {
      for (let at = 0; at < mean.length; at++) features.data[row * size + at] = sample.features[at] - mean[at];
      features.data[row * size + mean.length] = BIAS_FEATURE;
    }
    const [{ data: shifts }] = forward.run([features, weights]);
    errors.data.fill(0);
    for (const [row, { logits, asked, answers, weight }] of batch.entries()) {
      for (const type of asked) {
        const score = sigmoid(logits[type] + shifts[row * types + type]);
        const error = answers.includes(type) ? POSITIVE_WEIGHT * (score - 1) : score;
        errors.data[row * types + type] = (error * weight * samples.length) / BATCH;
      }
    }
    adam.step(backward.run([features, errors])[0].data, RATE * (1 - (step - 1) / steps));
    onProgress(step, steps);
    if (isTurnDue()) await takeTurn();
    throwIfAborted(signal);
  }

  const bias = weights.data.slice(-types).map((weight) => weight * BIAS_FEATURE);
  for (let at = 0; at < mean.length * types; at++) bias[at % types] -= mean[Math.floor(at / types)] * weights.data[at];
  return { weights: weights.data.subarray(0, -types), bias };
}

/** [BATCH, size] times [size, types] or, going backward, the same matrix transposed times [BATCH, types]. */
function product(size: number, types: number, backward: boolean): Graph {
  const builder = new GraphBuilder("the training step");
  const features = builder.input("features", "float32", [BATCH, size]);
  const left = backward ? builder.op("Transpose", [features], { perm: [1, 0] }) : features;
  const right = builder.input("right", "float32", [backward ? BATCH : size, types]);
  return builder.output(builder.op("MatMul", [left, right]), "product", "float32", [backward ? size : BATCH, types]);
}

function meanFeatures(samples: readonly Sample[]): Float32Array {
  const mean = new Float32Array(samples[0].features.length);
  for (const { features } of samples) for (let at = 0; at < mean.length; at++) mean[at] += features[at];
  return mean.map((sum) => sum / samples.length);
}

function shuffledForever<Item>(items: readonly Item[]): () => Item {
  const random = seededRandom(1);
  const deck = [...items];
  let dealt = 0;
  return () => {
    const at = dealt++ % deck.length;
    const other = at + Math.floor(random() * (deck.length - at));
    [deck[at], deck[other]] = [deck[other], deck[at]];
    return deck[at];
  };
}

/** Kingma and Ba's optimizer, with the prior added to each gradient. */
class Adam {
  readonly #weights: Float32Array;
  readonly #mean: Float32Array;
  readonly #square: Float32Array;
  #steps = 0;

  constructor(weights: Float32Array) {
    this.#weights = weights;
    this.#mean = new Float32Array(weights.length);
    this.#square = new Float32Array(weights.length);
  }

  step(gradients: ArrayLike<number>, rate: number): void {
    const [weights, mean, square] = [this.#weights, this.#mean, this.#square];
    this.#steps++;
    const stride = (rate * Math.sqrt(1 - 0.99 ** this.#steps)) / (1 - 0.9 ** this.#steps);
    for (let at = 0; at < weights.length; at++) {
      const gradient = gradients[at] + PRIOR * weights[at];
      mean[at] += 0.1 * (gradient - mean[at]);
      square[at] += 0.01 * (gradient * gradient - square[at]);
      weights[at] -= (stride * mean[at]) / (Math.sqrt(square[at]) + 1e-8);
    }
  }
}
