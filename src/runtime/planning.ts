// Settles a graph's shapes, and all that follows from shapes alone, before any data arrives.

import type { Backend } from "../backend/device.ts";
import type { Address } from "../backend/heap.ts";
import { LARGEST_RANK } from "../backend/tfjs.ts";
import { elementCount } from "../onnx/graph.ts";
import type { Layout, NodeReader, Plan, Planner, Value } from "../ops/operator.ts";

/** Values up to this size are computed while planning, where they can be. Shapes and axes are far smaller. */
export const KNOWN_ELEMENTS = 64;

export interface Step {
  node: NodeReader;
  inputs: string[];
  outputs: string[];
  plan: Planner;
}

export interface PlannedStep extends Plan {
  inputs: Value[];
}

export const byteSize = (layout: Layout): number => 4 * elementCount(layout.dims);

/** Plans a step over `values`, and adds its outputs to them. */
export function planStep(step: Step, values: Map<string, Value>, backend: Backend): PlannedStep {
  // An omitted optional input is undefined.
  const inputs = step.inputs.map((name) => values.get(name) as Value);
  const planned = { ...step.plan(step.node, inputs, backend), inputs };
  if (step.outputs.length !== planned.outputs.length) step.node.unsupported(`${step.outputs.length} outputs`);
  for (const { dims } of planned.outputs) {
    if (!dims.every((size) => Number.isSafeInteger(size) && size >= 0)) step.node.invalid(`gives the shape [${dims}]`);
    if (dims.length > LARGEST_RANK) step.node.unsupported(`more than ${LARGEST_RANK} axes`);
  }
  const isKnown =
    inputs.every((input) => !input || input.data) &&
    planned.outputs.every(({ dims }) => elementCount(dims) <= KNOWN_ELEMENTS);
  if (isKnown && planned.run) evaluate(planned, backend);
  step.outputs.forEach((name, at) => values.set(name, planned.outputs[at]));
  return planned;
}

function evaluate(planned: PlannedStep, { heap, tfjs }: Backend): void {
  const slotBytes = 4 * KNOWN_ELEMENTS;
  heap.borrow(slotBytes * (planned.inputs.length + planned.outputs.length), (space) => {
    const inputs = planned.inputs.map((_, at): Address => space + slotBytes * at);
    const outputs = planned.outputs.map((_, at): Address => space + slotBytes * (inputs.length + at));
    planned.inputs.forEach((input, at) => input?.data && heap.write(inputs[at], input.data));
    planned.run?.(inputs, outputs);
    for (const address of inputs) tfjs.forget(address);
    planned.outputs = planned.outputs.map(({ type, dims }, at) => ({
      type,
      dims,
      data: heap.view(type, outputs[at], elementCount(dims)).slice(),
    }));
  });
}

/** Runs a step for one item, whatever its kind of plan. */
export function runStep(
  planned: PlannedStep,
  inputs: readonly Address[],
  outputs: readonly Address[],
  { heap }: Backend,
): void {
  if (planned.outputs[0].data) planned.outputs.forEach(({ data }, at) => data && heap.write(outputs[at], data));
  else if (planned.run) planned.run(inputs, outputs);
  else planned.runStacked?.(inputs, outputs, [planned.inputs]);
}
