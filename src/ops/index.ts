import { ELEMENTWISE } from "./elementwise.ts";
import { Attention } from "./fused/attention.ts";
import { Linear, Product } from "./fused/linear.ts";
import { Embedding, Maxout, Norm, SpanPool, TransitionStep } from "./fused/rows.ts";
import { GATHERS } from "./gathers.ts";
import { MATRICES } from "./matrices.ts";
import { MOVEMENT } from "./movement.ts";
import type { Operator } from "./operator.ts";
import { REDUCTIONS } from "./reductions.ts";
import { SHAPES } from "./shapes.ts";

export const OPSETS = { oldest: 11, newest: 21 } as const;

/** What a model file may use. */
export const ONNX_OPERATORS: ReadonlyMap<string, Operator> = new Map(
  Object.entries({ ...ELEMENTWISE, ...SHAPES, ...MOVEMENT, ...GATHERS, ...REDUCTIONS, ...MATRICES }),
);

/** What only fusions may write. */
const FUSED = { Attention, Embedding, Linear, Maxout, Norm, Product, SpanPool, TransitionStep };
export type FusedOp = keyof typeof FUSED | "Gelu";

const OPERATORS = new Map([...ONNX_OPERATORS, ...Object.entries(FUSED)]);

/** For a graph whose operators have been checked. */
export function operatorFor(op: string): Operator {
  return OPERATORS.get(op) as Operator;
}
