// Patterns match structure, never names. Add and Mul match in either order.

import type { AttributeInit } from "../../onnx/builder.ts";
import type { Node } from "../../onnx/graph.ts";
import type { FusedOp } from "../../ops/index.ts";
import type { GraphView } from "./graph-view.ts";

/** The names of the values that a pattern caught. */
export type Captures = Readonly<Record<string, string>>;
export type Pattern = (graph: GraphView, name: string, captures: Captures) => Captures[];

export interface Replacement {
  op: FusedOp;
  inputs: string[];
  attributes?: Record<string, AttributeInit>;
}

/**
 * A rule replaces only the node at the root of its match. The inner nodes go if nothing else reads them, so a rule
 * can waste work but never change a result.
 */
export interface Fusion {
  pattern: Pattern;
  /** Gives nothing to decline. */
  rewrite(captures: Captures, root: Node, graph: GraphView): Replacement | undefined | false;
}

export function op(type: string, ...operands: Pattern[]): Pattern {
  return (graph, name, captures) => {
    const inputs = graph.producer(name, type)?.inputs;
    if (!inputs || inputs.length < operands.length) return [];
    const orders = type === "Add" || type === "Mul" ? [inputs, inputs.toReversed()] : [inputs];
    return orders.flatMap((order) =>
      operands.reduce(
        (matches, operand, at) => matches.flatMap((match) => operand(graph, order[at], match)),
        [captures],
      ),
    );
  };
}

/** Catches a value, which must be the same wherever its key appears, and must match `inner` if that is given. */
export function value(key: string, inner?: Pattern): Pattern {
  return (graph, name, captures) => {
    if (key in captures && captures[key] !== name) return [];
    const caught = { ...captures, [key]: name };
    return inner ? inner(graph, name, caught) : [caught];
  };
}

export function constant(key: string): Pattern {
  return value(key, (graph, name, captures) => (name && graph.isConstant(name) ? [captures] : []));
}

/** A scalar, to float32's precision. */
export function near(expected: number): Pattern {
  return (graph, name, captures) => (Math.abs((graph.scalar(name) ?? NaN) / expected - 1) < 2e-7 ? [captures] : []);
}

export function anyOf(...patterns: Pattern[]): Pattern {
  return (graph, name, captures) => patterns.flatMap((pattern) => pattern(graph, name, captures));
}
