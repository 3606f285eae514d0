import type { Backend } from "../backend/device.ts";
import type { Graph, Node } from "../onnx/graph.ts";
import { operatorFor } from "../ops/index.ts";
import { type Loader, NodeReader } from "../ops/operator.ts";
import { Constants } from "./constants.ts";
import { fuse } from "./fusions/index.ts";
import { normalize } from "./normalize.ts";
import { byteSize, planStep, runStep, type Step } from "./planning.ts";
import { probe } from "./probe.ts";
import { CompiledProgram, type Profile } from "./program.ts";
import type { Program } from "./types.ts";
import { copyAsStored, copyDecoded, describeWeight } from "./weights.ts";

export interface CompileOptions {
  /** Off, the graph runs node by node on tfjs: a second opinion for tests, and the benchmark's baseline. */
  fusions?: boolean;
  /** Receives the time that each operator takes. */
  profile?: Profile;
  signal?: AbortSignal;
}

/** Checks and fuses a graph, and streams its weights into their final form. The program keeps no hold on the graph. */
export async function compile(source: Graph, backend: Backend, options: CompileOptions = {}): Promise<Program> {
  const normal = normalize(source);
  const probes = await probe(normal, backend);
  const graph = options.fusions === false ? normal : fuse(normal, probes);
  const constants = new Constants(backend);
  try {
    const steps = await loadSteps(graph, backend, constants, options.signal);
    const results = graph.outputs.map((port) => port.name);
    // An exporter may leave an output's sizes unstated, though they are fixed.
    const outputs = source.outputs.map((port, at) => {
      const [first, second] = probes.map((values) => values.get(results[at])?.dims ?? []);
      return {
        ...port,
        dims: first.map((size, axis) => (size === second[axis] ? size : String(port.dims[axis] ?? ""))),
      };
    });
    const { name, inputs } = graph;
    return new CompiledProgram({ name, inputs, outputs, results, steps, constants, backend, profile: options.profile });
  } catch (error) {
    constants.dispose();
    throw error;
  }
}

/** Loads weights in the order of their use, and computes at once every node that reads constants alone. */
async function loadSteps(graph: Graph, backend: Backend, constants: Constants, signal?: AbortSignal): Promise<Step[]> {
  const loader: Loader = {
    backend,
    keep: (size) => constants.keep(size),
    copy: (weight, to) => copyAsStored(backend.heap, weight, to, signal),
  };
  const loadWeights = async (names: string[]): Promise<void> => {
    for (const name of names) {
      const weight = graph.weights.get(name);
      if (!weight || constants.values.has(name)) continue;
      const value = await describeWeight(weight);
      const address = constants.keep(byteSize(value));
      constants.define(name, value, address);
      await copyDecoded(backend.heap, weight, address, signal);
    }
  };
  const lastReaders = new Map(graph.nodes.flatMap((node) => node.inputs.map((name) => [name, node])));
  const readAtRunTime = new Set(graph.outputs.map((port) => port.name));

  const steps: Step[] = [];
  for (const node of graph.nodes) {
    const step = await loadStep(node, graph, loader);
    await loadWeights(step.inputs);
    if (step.inputs.every((name) => !name || constants.values.has(name))) fold(step, constants, backend);
    else {
      steps.push(step);
      for (const name of step.inputs) readAtRunTime.add(name);
    }
    for (const name of step.inputs)
      if (lastReaders.get(name) === node && !readAtRunTime.has(name)) constants.drop(name);
  }
  await loadWeights(graph.outputs.map((port) => port.name));
  return steps;
}

async function loadStep(node: Node, graph: Graph, loader: Loader): Promise<Step> {
  const operator = operatorFor(node.op);
  const reader = new NodeReader(node, graph);
  const { inputs, outputs } = node;
  if ("plan" in operator) return { node: reader, inputs, outputs, plan: operator.plan };
  const weights = inputs.slice(1).map((name) => graph.weights.get(name));
  return { node: reader, inputs: inputs.slice(0, 1), outputs, plan: await operator.load(reader, weights, loader) };
}

function fold(step: Step, constants: Constants, backend: Backend): void {
  const planned = planStep(step, constants.values, backend);
  const outputs = planned.outputs.map((value) => constants.keep(byteSize(value)));
  const inputs = step.inputs.map((name) => constants.addresses.get(name) ?? 0);
  runStep(planned, inputs, outputs, backend);
  step.outputs.forEach((name, at) => constants.define(name, planned.outputs[at], outputs[at]));
}
