import { sameDims } from "../../ops/layout.ts";
import type { GraphView } from "./graph-view.ts";
import { anyOf, type Captures, constant, type Fusion, near, op, type Replacement, value } from "./patterns.ts";

function norm(graph: GraphView, { x, gain, bias }: Captures, epsilon: number): Replacement | false {
  const width = graph.dims(x).slice(-1);
  const fits = width[0] > 0 && sameDims(graph.dims(gain), width) && sameDims(graph.dims(bias), width);
  const terms = graph.producer(x, "Add")?.inputs ?? [];
  const hasResidual = terms.length === 2 && terms.every((term) => graph.sameShape(term, x) && !graph.isConstant(term));
  const inputs = hasResidual ? [terms[0], gain, bias, terms[1]] : [x, gain, bias];
  return fits && { op: "Norm", inputs, attributes: { epsilon: { float: epsilon } } };
}

export const layerNorm: Fusion = {
  pattern: op("LayerNormalization", value("x"), constant("gain"), constant("bias")),
  rewrite: (found, root, graph) =>
    graph.isLastAxis([graph.read(root).int("axis", -1)], found.x) &&
    norm(graph, found, graph.read(root).float("epsilon", 1e-5)),
};

const centred = value("centred", op("Sub", value("x"), value("mean", op("ReduceMean", value("x")))));
const squared = anyOf(op("Pow", centred, near(2)), op("Mul", centred, centred));
const deviation = op("Sqrt", op("Add", value("variance", op("ReduceMean", squared)), value("epsilon")));

/** As exporters write it before opset 17. */
export const spelledOutLayerNorm: Fusion = {
  pattern: op("Add", op("Mul", op("Div", centred, deviation), constant("gain")), constant("bias")),
  rewrite(found, root, graph) {
    const isRowMean = (name: string): boolean => {
      const mean = graph.producer(name);
      return (
        !!mean && graph.read(mean).int("keepdims", 1) === 1 && graph.isLastAxis(graph.ints(mean, "axes", 1), found.x)
      );
    };
    const epsilon = graph.scalar(found.epsilon);
    const fits = isRowMean(found.mean) && isRowMean(found.variance) && graph.sameShape(found.x, root.outputs[0]);
    return fits && epsilon !== undefined && norm(graph, found, epsilon);
  },
};
