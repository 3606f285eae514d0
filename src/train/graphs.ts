import { SpanwiseError } from "../errors.ts";
import type { SpanHead } from "../model/types.ts";
import { floatWeight, GraphBuilder } from "../onnx/builder.ts";
import type { Graph } from "../onnx/graph.ts";
import type { Correction } from "./regression.ts";

/** Values that the recipe names for this file's sake. */
const HIDDEN = "span_hidden";
const UNIT_NAMES = "unit_names";

/** A gate is open for a trained name itself, and shut for any name whose cosine with it is under 0.99. */
const GATE_COSINE = 0.995;
const GATE_SLOPE = 4000;
/** Beyond any dot product of the untuned vectors. */
const VERDICT = 1000;

export interface Tuning extends Correction {
  /** The trained types' name vectors, as the encoder gives them. */
  names: readonly Float32Array[];
  /** [broader, finer]: which trained types the labels show to be kinds of which. */
  kinds: boolean[][];
}

function extend(graph: Graph, needed: string): GraphBuilder {
  if (!graph.nodes.some((node) => node.outputs.includes(needed))) {
    throw new SpanwiseError("UNSUPPORTED_MODEL", `${graph.name} cannot be tuned: it has no value "${needed}".`);
  }
  const builder = new GraphBuilder(graph.name);
  const { inputs, nodes, weights } = graph;
  Object.assign(builder.graph, { inputs: [...inputs], nodes: [...nodes], weights: new Map(weights) });
  return builder;
}

export function withHiddenOutput(spans: Graph): Graph {
  const builder = extend(spans, HIDDEN);
  builder.graph.outputs.push(...spans.outputs);
  return builder.output(HIDDEN, "features", "float32", ["spans", "features"]);
}

/**
 * Lengthens each type's vector by one gate per trained type, and each span's by one correction. A trained type
 * picks up its correction, and every other type keeps the scores that it had.
 */
export function tunedHead(head: SpanHead, tuning: Tuning, size: number): SpanHead {
  return { ...head, types: gatedTypes(head.types, tuning), spans: correctedSpans(head.spans, tuning, size) };
}

function gatedTypes(types: Graph, { names, kinds }: Tuning): Graph {
  const b = extend(types, UNIT_NAMES);
  const units = names.map((name) => {
    const length = Math.hypot(...name);
    return name.map((value) => value / length);
  });
  const columns = [...units[0].keys()].flatMap((row) => units.map((unit) => unit[row]));
  const cosines = b.op("MatMul", [UNIT_NAMES, b.weight(floatWeight(columns, [units[0].length, names.length]))]);
  const gates = b.op("Sigmoid", [b.op("Mul", [b.op("Sub", [cosines, b.float(GATE_COSINE)]), b.float(GATE_SLOPE)])]);

  // Between two trained types the labels overrule what the names suggest.
  const verdicts = kinds.flat().map((isKind) => (isKind ? VERDICT : -VERDICT));
  const overruling = b.op("MatMul", [gates, b.weight(floatWeight(verdicts, [names.length, names.length]))]);
  for (const [index, added] of [gates, gates, overruling].entries()) {
    const { name, dims } = types.outputs[index];
    const longer = Number(dims[1]) + names.length;
    b.output(b.op("Concat", [name, added], { axis: 1 }), `${name}_${longer}`, "float32", ["types", longer]);
  }
  return b.graph;
}

function correctedSpans(spans: Graph, { names, weights, bias }: Tuning, size: number): Graph {
  const b = extend(spans, HIDDEN);
  const [words, first, last, untuned] = spans.inputs.map((port) => port.name);
  const count = names.length;
  const total = size + count;

  // The untuned graph now reads the top rows of a taller input.
  b.graph.inputs.pop();
  const types = b.input(`types_${total}`, "float32", [total, "types"]);
  const rows = (from: number, to: number) => b.op("Slice", [types, b.ints([from]), b.ints([to]), b.ints([0])]);
  rows(0, size);
  b.graph.nodes.unshift({ ...b.graph.nodes.pop()!, outputs: [untuned] });

  const width = names[0].length;
  const hidden = weights.length / count - 2 * width;
  const project = (value: string, from: number, length: number) =>
    b.op("MatMul", [
      value,
      b.weight(floatWeight(weights.subarray(from * count, (from + length) * count), [length, count])),
    ]);
  const terms = [
    project(HIDDEN, 0, hidden),
    b.weight(floatWeight(bias)),
    b.op("Gather", [project(words, hidden, width), first]),
    b.op("Gather", [project(words, hidden + width, width), last]),
  ];
  const corrections = terms.reduce((sum, term) => b.op("Add", [sum, term]));
  const logits = b.op("Add", [spans.outputs[0].name, b.op("MatMul", [corrections, rows(size, total)])]);
  return b.output(logits, `logits_${total}`, "float32", ["spans", "types"]);
}
