import { attributesOf } from "../../onnx/builder.ts";
import type { Graph, Node } from "../../onnx/graph.ts";
import { prune } from "../normalize.ts";
import type { Probe } from "../probe.ts";
import { attention } from "./attention.ts";
import { GraphView } from "./graph-view.ts";
import { maxout, spanPool, transitionStep } from "./heads.ts";
import { embedding, gelu, gemm, linearBias, linearGelu, matMul } from "./linear.ts";
import { layerNorm, spelledOutLayerNorm } from "./norm.ts";
import type { Fusion } from "./patterns.ts";

/** Each round builds on the nodes that the one before wrote. */
const ROUNDS: Fusion[][] = [
  [attention, gelu, matMul, gemm, embedding, maxout],
  [linearBias, transitionStep, spanPool],
  [linearGelu, layerNorm, spelledOutLayerNorm],
];

export function fuse(source: Graph, probes: Probe[]): Graph {
  return ROUNDS.reduce((graph, fusions) => {
    const view = new GraphView(graph, probes);
    return prune({ ...graph, nodes: graph.nodes.map((node) => rewrite(node, fusions, view)) });
  }, source);
}

function rewrite(node: Node, fusions: Fusion[], view: GraphView): Node {
  for (const fusion of fusions) {
    for (const captures of fusion.pattern(view, node.outputs[0], {})) {
      const found = fusion.rewrite(captures, node, view);
      if (found)
        return { ...node, op: found.op, inputs: found.inputs, attributes: attributesOf(found.attributes ?? {}) };
    }
  }
  return node;
}
