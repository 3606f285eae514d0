import type { ByteFile } from "../../bytes.ts";
import { invalidModel } from "../../errors.ts";
import type { TransitionHead } from "../../model/types.ts";
import { GraphBuilder } from "../../onnx/builder.ts";
import { isRecord, parseJsonObject } from "../files.ts";
import { field, readMsgpack } from "../formats/msgpack.ts";
import type { ThincModel } from "../formats/thinc.ts";
import { ANY, linear, maxOfLastAxis } from "../layers.ts";

/** spaCy numbers them from 1. Move 0, "missing", has no actions. */
export const MOVES = ["B", "I", "L", "U", "O"];

export function actionName(move: string, label: string): string {
  return move === "O" ? move : `${move}-${label}`;
}

/** Python orders strings by code point, where JavaScript's `<` goes by UTF-16 unit. */
function compareCodePoints(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** The actions in the order of the scores, from a component's `moves` file. */
export async function readActions(file: ByteFile): Promise<string[]> {
  const json = field(await readMsgpack(file), "moves");
  if (typeof json !== "string") throw invalidModel(file.name, "it is not a table of moves");
  const table = parseJsonObject(json, file.name);
  const actions = MOVES.flatMap((move, index) => {
    const counts = table[index + 1];
    if (!isRecord(counts)) throw invalidModel(file.name, `it lacks the move ${move}`);
    return Object.entries(counts).map(([label, count]) => ({ move, index, label, count: Number(count) }));
  });
  type Action = (typeof actions)[number];
  const byCount = (a: Action, b: Action) => b.count - a.count || compareCodePoints(b.label, a.label);
  const first = actions.filter(({ count }) => count >= 0).sort((a, b) => a.index - b.index || byCount(a, b));
  // Labels that were added to a model later count down from -1, and their scores come after the others.
  const added = actions.filter(({ count }) => count < 0).sort((a, b) => byCount(a, b) || a.index - b.index);
  return [...first, ...added].map(({ move, label }) => actionName(move, label));
}

export async function readHead(model: ThincModel, actions: string[], width: number): Promise<TransitionHead> {
  const { file, root } = model;
  const lower = root.reference("lower");
  const upper = (await root.attribute("has_upper")) === true ? root.reference("upper") : undefined;
  const projection = model.all("linear").find((layer) => layer !== upper);
  if (!projection) throw invalidModel(file, "it lacks the layer that projects word vectors");
  const projectionWeight = projection.parameter("W", [ANY, width]);
  const [hidden] = projectionWeight.dims;
  const lowerWeight = lower.parameter("W", [ANY, upper ? ANY : actions.length, ANY, hidden]);
  const row = lowerWeight.dims.slice(0, 3);
  const [slots, units, pieces] = row;
  if (slots !== 3 && slots !== 6) throw invalidModel(file, `its states have ${slots} slots, where NER has 3 or 6`);

  function precompute() {
    const graph = new GraphBuilder(`${file} (precompute)`);
    const words = graph.input("words", "float32", ["words", width]);
    const projected = linear(graph, words, projectionWeight, projection!.parameter("b", [hidden]));
    const rows = graph.op("Reshape", [linear(graph, projected, lowerWeight), graph.ints([-1, ...row])]);
    const cached = graph.op("Concat", [graph.weight(lower.parameter("pad", [1, ...row])), rows], { axis: 0 });
    return graph.output(cached, "cached", "float32", ["rows", ...row]);
  }

  function step() {
    const graph = new GraphBuilder(`${file} (step)`);
    const cached = graph.input("cached", "float32", ["rows", ...row]);
    const context = graph.input("context", "int64", [slots]);
    const rows = graph.op("Gather", [cached, graph.op("Add", [context, graph.int(1)])]);
    const feature = (slot: number) =>
      graph.op("Gather", [graph.op("Gather", [rows, graph.int(slot)]), graph.int(slot)]);
    let total = feature(0);
    for (let slot = 1; slot < slots; slot++) total = graph.op("Add", [total, feature(slot)]);
    let scores = maxOfLastAxis(graph, graph.op("Add", [total, graph.weight(lower.parameter("b", [units, pieces]))]));
    if (upper) {
      scores = linear(
        graph,
        scores,
        upper.parameter("W", [actions.length, units]),
        upper.parameter("b", [actions.length]),
      );
    }
    return graph.output(scores, "scores", "float32", [actions.length]);
  }

  return { precompute: precompute(), step: step(), actions };
}
