// The patterns of the two heads.

import { sameDims } from "../../ops/layout.ts";
import type { GraphView } from "./graph-view.ts";
import { anyOf, type Fusion, near, op, type Pattern, value } from "./patterns.ts";

/** A longer axis is quicker to scan in order, as tfjs does. */
const MOST_PIECES = 8;

export const maxout: Fusion = {
  pattern: op("ReduceMax", value("x")),
  rewrite: ({ x }, root, graph) =>
    graph.isLastAxis(graph.ints(root, "axes", 1), x) &&
    graph.read(root).int("keepdims", 1) === 0 &&
    graph.dims(x).at(-1)! <= MOST_PIECES && { op: "Maxout", inputs: [x] },
};

function termsOf(graph: GraphView, name: string): string[] {
  const sum = graph.hasOneReader(name) && graph.producer(name, "Add");
  return sum ? sum.inputs.flatMap((input) => termsOf(graph, input)) : [name];
}

/** Gather along the first axis. */
function rows(table: Pattern, indices: Pattern): Pattern {
  return (graph, name, captures) => {
    const node = graph.producer(name, "Gather");
    return node && graph.read(node).int("axis", 0) === 0 ? op("Gather", table, indices)(graph, name, captures) : [];
  };
}

const slotFeatures = rows(rows(value("picked", rows(value("table"), value("indices"))), value("row")), value("slot"));

/** The maxout of bias + the sum over slots s of table[context[s] + 1][s]. */
export const transitionStep: Fusion = {
  pattern: op("Maxout", value("sum")),
  rewrite({ sum }, _, graph) {
    const terms = termsOf(graph, sum);
    const biases = terms.filter((term) => graph.isConstant(term));
    const slots = terms.flatMap((term) => slotFeatures(graph, term, {}));
    if (biases.length !== 1 || slots.length === 0 || slots.length !== terms.length - 1) return undefined;
    const [{ picked, table, indices }] = slots;
    const isIndex = (name: string, index: number) => graph.dims(name).length === 0 && graph.scalar(name) === index;
    const fits =
      slots.every((found, at) => found.picked === picked && isIndex(found.row, at) && isIndex(found.slot, at)) &&
      graph.dims(table).length === 4 &&
      sameDims(graph.dims(picked), [slots.length, slots.length, ...graph.dims(biases[0])]);
    const [shifted] = op("Add", value("context"), near(1))(graph, indices, {});
    // Without the shift, a negative index would count from the end, which the kernel does not do.
    return (
      fits && shifted && { op: "TransitionStep", inputs: [table, shifted.context, biases[0]], attributes: { shift: 1 } }
    );
  },
};

const [first, last] = [value("first"), value("last")];
const extent = op("Sub", last, first);
const count = anyOf(op("Cast", op("Add", extent, near(1))), op("Add", op("Cast", extent), near(1)));
const total = op("Sub", rows(value("sums"), last), rows(value("sumsBefore"), first));
const mean = op("Div", total, value("counts", anyOf(op("Unsqueeze", count), op("Reshape", count))));
const edges = op("Add", rows(value("starts"), first), rows(value("ends"), last));

export const spanPool: Fusion = {
  pattern: op("Gelu", op("Add", op("Add", edges, mean), rows(value("widths"), extent))),
  rewrite(found, root, graph) {
    const tables = [found.starts, found.ends, found.sums, found.sumsBefore];
    const [spans, width] = graph.dims(root.outputs[0]);
    const fits =
      tables.every((table) => graph.sameShape(table, found.starts)) &&
      [found.starts, found.widths].every((table) => sameDims(graph.dims(table).slice(1), [width])) &&
      [found.first, found.last].every((indices) => sameDims(graph.dims(indices), [spans])) &&
      sameDims(graph.dims(found.counts), [spans, 1]);
    return fits && { op: "SpanPool", inputs: [...tables, found.widths, found.first, found.last] };
  },
};
