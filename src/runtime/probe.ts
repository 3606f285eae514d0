import type { Backend } from "../backend/device.ts";
import type { Graph, Port } from "../onnx/graph.ts";
import { operatorFor } from "../ops/index.ts";
import { NodeReader, type Value } from "../ops/operator.ts";
import { planStep } from "./planning.ts";
import { describeWeight, elementType } from "./weights.ts";

/** Unlike any head count or width, and unlike each other. */
const TRIAL_LENGTHS = [13, 17];

export type Probe = ReadonlyMap<string, Value>;

/** Where an input has two open sizes, the first is a batch, which is 1 here as in the pipelines. */
function trialDims({ dims }: Port, length: number): number[] {
  const hasBatch = dims.filter((size) => typeof size === "string").length > 1;
  return dims.map((size, axis) => (typeof size === "number" ? size : hasBatch && axis === 0 ? 1 : length));
}

/**
 * Plans a plain ONNX graph at two input lengths. That brings its faults out at load, and tells fusions every value's
 * shape, however roundabout the exporter's way of computing it.
 */
export async function probe(graph: Graph, backend: Backend): Promise<Probe[]> {
  const weights = new Map<string, Value>();
  for (const [name, weight] of graph.weights) weights.set(name, await describeWeight(weight));
  return TRIAL_LENGTHS.map((length) => {
    const values = new Map(weights);
    for (const port of graph.inputs)
      values.set(port.name, { type: elementType(port.type), dims: trialDims(port, length) });
    for (const node of graph.nodes) {
      const operator = operatorFor(node.op);
      if ("plan" in operator)
        planStep({ ...node, node: new NodeReader(node, graph), plan: operator.plan }, values, backend);
    }
    return values;
  });
}
