import { invalidModel } from "../../errors.ts";
import type { TransitionHead } from "../../model/types.ts";
import { elementCount } from "../../onnx/graph.ts";
import type { BoundProgram, Program, Tensor } from "../../runtime/types.ts";
import type { Compile } from "../types.ts";

/** A word's row of the features of its run. */
export interface FeatureRow {
  features: Float32Array;
  row: number;
}

/** Runs the head's two graphs. It keeps nothing of a document, so all decoders share one. */
export class Scorer {
  /** How many words a step looks at. */
  readonly slots: number;
  readonly #precompute: Program;
  readonly #width: number;
  readonly #step: BoundProgram;
  readonly #tablePort: number;
  readonly #slotSize: number;

  static async create(head: TransitionHead, width: number, compile: Compile): Promise<Scorer> {
    return new Scorer(await compile(head.precompute), await compile(head.step), width, head.actions.length);
  }

  private constructor(precompute: Program, step: Program, width: number, actionCount: number) {
    const [words] = precompute.inputs;
    if (precompute.inputs.length !== 1 || words.type !== "float32" || words.dims.length !== 2) {
      throw invalidModel(precompute.name, "it does not take one matrix of word vectors");
    }
    if (typeof words.dims[1] === "number" && words.dims[1] !== width) {
      throw invalidModel(precompute.name, `it takes vectors of ${words.dims[1]}, but the encoder gives ${width}`);
    }
    this.#precompute = precompute;
    this.#width = width;

    const { dims, data } = this.featuresOf(new Float32Array(width));
    const [rows, slots, ...slotDims] = dims;
    if (rows !== 2 || (slots !== 3 && slots !== 6) || !(data instanceof Float32Array)) {
      throw invalidModel(precompute.name, `it gives [${dims.join(", ")}] for one word, not [2, 3 or 6, ...] floats`);
    }
    this.slots = slots;
    this.#slotSize = elementCount(slotDims);

    // The step's table holds the padding and one row for each slot, whatever the length of the document.
    this.#tablePort = step.inputs.findIndex((port) => port.type === "float32");
    const shapes = step.inputs.map((port) => (port.type === "float32" ? [slots + 1, slots, ...slotDims] : [slots]));
    const fits = step.inputs.every(
      (port, index) =>
        port.dims.length === shapes[index].length &&
        port.dims.every((size, axis) => typeof size === "string" || size === shapes[index][axis]),
    );
    if (!fits || step.inputs.length !== 2 || !step.inputs[1 - this.#tablePort]?.type.startsWith("int")) {
      throw invalidModel(step.name, `it does not take the features of ${precompute.name} and ${slots} word indices`);
    }
    this.#step = step.bind(shapes);
    this.#step
      .input(this.#tablePort)
      .fill(0)
      .set(data.subarray(0, slots * this.#slotSize));

    const scoreCount = this.score([]).length;
    if (scoreCount !== actionCount) {
      throw invalidModel(step.name, `it gives ${scoreCount} scores, but the model lists ${actionCount} actions`);
    }
  }

  /** [words, width] to [words + 1, slots, ...], of which row 0 is the padding. */
  featuresOf(vectors: Float32Array): Tensor {
    return this.#precompute.run([{ dims: [vectors.length / this.#width, this.#width], data: vectors }])[0];
  }

  /** One score for each action, good until the next call. Slots past the end of `context` are empty. */
  score(context: readonly FeatureRow[]): Float32Array {
    const { slots } = this;
    const size = this.#slotSize;
    const table = this.#step.input(this.#tablePort);
    const indices = this.#step.input(1 - this.#tablePort);
    for (let slot = 0; slot < slots; slot++) {
      indices[slot] = slot < context.length ? slot : -1;
      if (slot >= context.length) continue;
      const { features, row } = context[slot];
      const from = (row * slots + slot) * size;
      table.set(features.subarray(from, from + size), ((slot + 1) * slots + slot) * size);
    }
    return this.#step.run() as Float32Array;
  }
}
