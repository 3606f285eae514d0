import { fitsAttention } from "../../ops/fused/attention.ts";
import { sameDims } from "../../ops/layout.ts";
import type { GraphView } from "./graph-view.ts";
import { anyOf, type Fusion, op, value } from "./patterns.ts";

/** Orders of [batch, length, heads, headSize]. */
const BY_HEAD = [0, 2, 1, 3];
const BY_HEAD_TURNED = [0, 2, 3, 1];

/** Looks through multiplications and divisions by scalars, which exporters put on the scores, the queries or both. */
function unscale(graph: GraphView, name: string): { name: string; scale: number } {
  const node = graph.producer(name);
  const orders = node?.op === "Mul" ? [node.inputs, node.inputs.toReversed()] : node?.op === "Div" ? [node.inputs] : [];
  for (const [operand, factor] of orders) {
    const scalar = graph.scalar(factor);
    if (scalar === undefined || !graph.sameShape(operand, name)) continue;
    const inner = unscale(graph, operand);
    return { name: inner.name, scale: node?.op === "Mul" ? inner.scale * scalar : inner.scale / scalar };
  }
  return { name, scale: 1 };
}

/** Where a value's columns lie in the wider one that it was cut from. */
function columnsOf(graph: GraphView, name: string): { source: string; offset: number } {
  const node = graph.producer(name);
  const source = node?.inputs[0] ?? name;
  if (node?.op === "Split" && graph.isLastAxis([graph.read(node).int("axis", 0)], source)) {
    const before = node.outputs.slice(0, node.outputs.indexOf(name));
    return { source, offset: before.reduce((sum, part) => sum + graph.dims(part)[2], 0) };
  }
  if (node?.op === "Slice" && graph.isLastAxis(graph.known(node.inputs[3]), source)) {
    const offset = graph.scalar(node.inputs[1]) ?? -1;
    if (offset >= 0 && (!node.inputs[4] || graph.scalar(node.inputs[4]) === 1)) return { source, offset };
  }
  return { source: name, offset: 0 };
}

interface Heads {
  source: string;
  offset: number;
  scale: number;
  /** The value of shape [batch, length, heads, headSize]. */
  split: string;
}

/** Follows an operand of either product back to [batch, length, width]. */
function findHeads(graph: GraphView, operand: string, wanted: number[]): Heads | undefined {
  let order = [0, 1, 2, 3];
  let { name, scale } = unscale(graph, operand);
  for (let turn = graph.producer(name, "Transpose"); turn; turn = graph.producer(name, "Transpose")) {
    const permutation = graph.read(turn).ints("perm") ?? [];
    const inner = unscale(graph, turn.inputs[0]);
    order = order.map((axis) => permutation[axis]);
    name = inner.name;
    scale *= inner.scale;
  }
  const flat = graph.producer(name, "Reshape")?.inputs[0];
  if (!flat || !sameDims(order, wanted) || !splitsHeads(graph, flat, name) || graph.isConstant(flat)) return undefined;
  const rows = unscale(graph, flat);
  return { ...columnsOf(graph, rows.name), scale: scale * rows.scale, split: name };
}

function splitsHeads(graph: GraphView, flat: string, split: string): boolean {
  const heads = graph.dims(split).slice(2);
  return graph.shapesAgree(
    [flat, split],
    (rows, parts) => rows.length === 3 && sameDims(parts, [rows[0], rows[1], ...heads]),
  );
}

const weights = op("Softmax", anyOf(op("Add", value("scores"), value("mask")), value("scores")));

export const attention: Fusion = {
  pattern: op("Reshape", value("merged", op("Transpose", op("MatMul", value("weights", weights), value("values"))))),
  rewrite(found, root, graph) {
    const scores = unscale(graph, found.scores);
    const product = graph.producer(scores.name, "MatMul");
    const [merge, softmax] = [graph.producer(found.merged), graph.producer(found.weights)];
    if (!product || !merge || !softmax) return undefined;
    const { opset } = graph.read(root);
    const queries = findHeads(graph, product.inputs[0], BY_HEAD);
    const keys = findHeads(graph, product.inputs[1], BY_HEAD_TURNED);
    const values = findHeads(graph, found.values, BY_HEAD);
    if (!queries || !keys || values?.scale !== 1) return undefined;

    const parts = [queries, keys, values];
    const fits =
      graph.isLastAxis([graph.read(softmax).int("axis", opset < 13 ? 1 : -1)], found.weights) &&
      sameDims(graph.read(merge).ints("perm") ?? [], BY_HEAD) &&
      parts.every((part) => graph.sameShape(part.split, found.merged)) &&
      splitsHeads(graph, root.outputs[0], found.merged) &&
      (!found.mask || graph.shapesAgree([found.mask, found.merged], fitsAttention));
    const [, , heads, headSize] = graph.dims(found.merged);
    const scale = scores.scale * queries.scale * keys.scale;
    return (
      fits &&
      headSize > 0 && {
        op: "Attention",
        inputs: [...parts.map((part) => part.source), found.mask ?? ""],
        attributes: { heads, headSize, scale: { float: scale }, offsets: parts.map((part) => part.offset) },
      }
    );
  },
};
