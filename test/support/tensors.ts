// Tensors by the book, in doubles and a position at a time: the reference that the runtime is held to.

import { expect } from "vitest";
import { openBackend } from "../../src/backend/index.ts";
import { GraphBuilder, weightOf } from "../../src/onnx/builder.ts";
import { compile } from "../../src/runtime/compile.ts";

export function seeded(seed) {
  let state = seed * 2654435761 + 1;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const int = (lowest, highest) => lowest + Math.floor(next() * (highest - lowest + 1));
  return {
    next,
    int,
    pick: (choices) => choices[int(0, choices.length - 1)],
    dims: (rank = int(1, 4), largest = 7) => Array.from({ length: rank }, () => int(1, largest)),
    floats: (dims, lowest = -1, highest = 1) => tabulate(dims, () => lowest + next() * (highest - lowest)),
    ints: (dims, lowest, highest) => tabulate(dims, () => int(lowest, highest), Int32Array),
  };
}

export const count = (dims) => dims.reduce((a, b) => a * b, 1);
export const upTo = (length) => Array.from({ length }, (_, at) => at);
export const sum = (length, term) => upTo(length).reduce((total, at) => total + term(at), 0);
export const list = (...values) => ({ dims: [values.length], data: Int32Array.from(values) });
export const scalar = (value, Kind = Float32Array) => ({ dims: [], data: Kind.of(value) });

export function tabulate(dims, element, Kind = Float32Array) {
  const position = (flat) => dims.map((size, axis) => Math.floor(flat / count(dims.slice(axis + 1))) % size);
  return { dims, data: Kind.from(upTo(count(dims)), (flat) => element(...position(flat))) };
}

/** Reads with broadcasting. */
export function at({ dims, data }, ...position) {
  const own = position.slice(position.length - dims.length);
  return data[dims.reduce((flat, size, axis) => flat * size + (size === 1 ? 0 : own[axis]), 0)];
}

/** By Simpson's rule. */
export function erf(x) {
  const end = Math.max(-6, Math.min(6, x));
  const weight = (step) => (step === 0 || step === 200 ? 1 : step % 2 ? 4 : 2);
  return (
    ((2 / Math.sqrt(Math.PI)) * end * sum(201, (step) => weight(step) * Math.exp(-(((step * end) / 200) ** 2)))) / 600
  );
}

export const gelu = (x) => (x / 2) * (1 + erf(x / Math.SQRT2));

export function softmax(values) {
  const weights = values.map((value) => Math.exp(value - Math.max(...values)));
  return weights.map((weight) => weight / sum(weights.length, (index) => weights[index]));
}

export function layerNorm(x, gain, bias, epsilon) {
  const width = x.dims.at(-1);
  return tabulate(x.dims, (...position) => {
    const row = (column) => at(x, ...position.with(-1, column));
    const mean = sum(width, row) / width;
    const variance = sum(width, (column) => (row(column) - mean) ** 2) / width;
    return (
      ((at(x, ...position) - mean) / Math.sqrt(variance + epsilon)) * at(gain, ...position) + at(bias, ...position)
    );
  });
}

export function expectClose(actual, expected, tolerance) {
  expect(actual.dims).toEqual(expected.dims);
  expect(actual.data.constructor).toBe(expected.data.constructor);
  const worst = actual.data.reduce((most, value, flat) => Math.max(most, Math.abs(value - expected.data[flat])), 0);
  expect(worst).toBeLessThanOrEqual(tolerance);
}

const typeOf = ({ data }) => (data instanceof Float32Array ? "float32" : data instanceof Int8Array ? "int8" : "int32");

/** A graph under construction, with the inputs to run it on. */
export class Sketch extends GraphBuilder {
  feeds = [];

  constructor() {
    super("sketch.onnx");
  }

  feed(tensor, dims = tensor.dims) {
    this.feeds.push(tensor);
    return this.input(`input_${this.feeds.length}`, typeOf(tensor), dims);
  }

  store(tensor) {
    return this.weight(weightOf(typeOf(tensor), tensor.dims, tensor.data));
  }

  finish(...values) {
    values.forEach((value, index) => this.output(value, `output_${index}`, "float32", []));
    return this.graph;
  }

  /** The outputs, and the names of the operators that ran. */
  run(values, options = {}) {
    const profile = new Map();
    return withProgram(this.finish(...[values].flat()), { ...options, profile }, (program) => {
      const outputs = program.run(this.feeds);
      return { output: outputs[0], outputs, ran: [...profile.keys()].sort() };
    });
  }
}

export async function withProgram(graph, { threads = 1, device = undefined, ...options }, use) {
  const backend = device ? device.open(threads) : await openBackend(threads);
  let program;
  try {
    program = await compile(graph, backend, options);
    return await use(program, backend);
  } finally {
    program?.dispose();
    backend.dispose();
  }
}

export function finish(running) {
  for (;;) {
    const { done, value } = running.next();
    if (done) return value;
  }
}
