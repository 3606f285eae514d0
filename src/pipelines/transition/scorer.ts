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

    this.#tablePort = step.inputs.findIndex((port) => port.type === "float32");
    const [table, context] = [step.inputs[this.#tablePort], step.inputs[1 - this.#tablePort]];
    if (step.inputs.length !== 2 || !context?.type.startsWith("int") || context.dims.length !== 1) {
      throw invalidModel(step.name, "it does not take features and a list of word indices");
    }
    const { dims, data } = this.featuresOf(new Float32Array(width));
    const slots = typeof context.dims[0] === "number" ? context.dims[0] : dims[1];
    if (slots !== 3 && slots !== 6) throw invalidModel(step.name, `it looks at ${slots} words, not 3 or 6`);
    this.slots = slots;
    this.#slotSize = data.length / 2 / slots;

    // The step's table holds the padding and one row for each slot, whatever the length of the document.
    const rowSize = slots * this.#slotSize;
    const rowDims = table.dims.slice(1).map((size, axis) => (typeof size === "number" ? size : dims[axis + 1]));
    const fits = [rowSize, this.#slotSize].includes(elementCount(rowDims)) && Number.isInteger(this.#slotSize);
    if (!fits || !(data instanceof Float32Array)) {
      throw invalidModel(
        step.name,
        `it does not fit ${precompute.name}, which gives [${dims.join(", ")}] for one word`,
      );
    }
    const shapes = [[((slots + 1) * rowSize) / elementCount(rowDims), ...rowDims], [slots]];
    this.#step = step.bind(this.#tablePort === 0 ? shapes : shapes.reverse());
    this.#step.input(this.#tablePort).fill(0).set(data.subarray(0, rowSize));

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
