import type { Backend } from "../backend/device.ts";
import { disposed, invalidModel } from "../errors.ts";
import { elementCount, type Port } from "../onnx/graph.ts";
import { operatorFor } from "../ops/index.ts";
import type { Dims, Value } from "../ops/operator.ts";
import { Buffers } from "./buffers.ts";
import type { Constants } from "./constants.ts";
import { type PlannedStep, planStep, runStep, type Step } from "./planning.ts";
import type { BoundProgram, Program, Tensor } from "./types.ts";
import { elementType } from "./weights.ts";

/** By operator. */
export type Profile = Map<string, { calls: number; milliseconds: number }>;

export interface ProgramParts extends Pick<Program, "name" | "inputs" | "outputs"> {
  /** The values that are the outputs. */
  results: string[];
  steps: Step[];
  constants: Constants;
  backend: Backend;
  profile?: Profile;
}

/** A program for one set of input shapes. A step that only served to settle shapes has no entry. */
interface Schedule {
  inputs: Value[];
  steps: (PlannedStep | undefined)[];
  results: Value[];
}

interface Slot extends Step {
  /** Whether the output shares the first input's buffer. */
  isAlias: boolean;
  /** The buffers that nothing reads after this step. */
  releases: string[];
}

/** More than a transformer has window lengths. */
const CACHED_SCHEDULES = 256;

export class CompiledProgram implements Program {
  readonly name: string;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly #parts: ProgramParts;
  readonly #slots: Slot[];
  readonly #schedules = new Map<string, Schedule>();
  readonly #bound: Buffers[] = [];
  #isDisposed = false;

  constructor(parts: ProgramParts) {
    this.name = parts.name;
    this.inputs = parts.inputs;
    this.outputs = parts.outputs;
    this.#parts = parts;
    this.#slots = planLifetimes(parts);
  }

  run(inputs: readonly Tensor[]): Tensor[] {
    const running = this.runBatch([inputs]);
    for (;;) {
      const { done, value } = running.next();
      if (done) return value[0];
    }
  }

  *runBatch(batch: readonly (readonly Tensor[])[]): Generator<void, Tensor[][]> {
    const { backend, results } = this.#parts;
    const schedules = batch.map((inputs) => this.#schedule(inputs.map((tensor) => tensor.dims)));
    const buffers = this.#buffers();
    try {
      this.inputs.forEach(({ name }, at) => {
        buffers.allocate(
          name,
          schedules.map((schedule) => schedule.inputs[at]),
        );
        batch.forEach((inputs, item) => {
          const { type, dims } = schedules[item].inputs[at];
          backend.heap.view(type, buffers.address(name, item), elementCount(dims)).set(inputs[at].data);
        });
      });
      for (const [index, slot] of this.#slots.entries()) {
        const work = this.#place(
          slot,
          schedules.map((schedule) => schedule.steps[index]),
          buffers,
        );
        if (work) this.#timed(slot, work);
        for (const name of slot.releases) buffers.release(name);
        if (work) yield;
        this.#checkAlive();
      }
      return schedules.map((schedule, item) =>
        schedule.results.map(({ type, dims }, at) => ({
          dims,
          data: backend.heap.view(type, buffers.address(results[at], item), elementCount(dims)).slice(),
        })),
      );
    } finally {
      buffers.releaseAll();
    }
  }

  bind(dims: readonly Dims[]): BoundProgram {
    const { backend, results } = this.#parts;
    const schedule = this.#schedule(dims);
    const buffers = this.#buffers();
    this.#bound.push(buffers);
    this.inputs.forEach(({ name }, at) => buffers.allocate(name, [schedule.inputs[at]]));
    const work = this.#slots.flatMap((slot, index) => this.#place(slot, [schedule.steps[index]], buffers) ?? []);
    const viewer = (name: string, value: Value): (() => Tensor["data"]) => {
      const [address, count] = [buffers.address(name, 0), elementCount(value.dims)];
      return () => {
        this.#checkAlive();
        return backend.heap.view(value.type, address, count);
      };
    };
    const inputs = this.inputs.map(({ name }, at) => viewer(name, schedule.inputs[at]));
    const result = viewer(results[0], schedule.results[0]);
    for (const input of inputs) input().fill(0);
    return {
      input: (index) => inputs[index](),
      run: () => {
        this.#checkAlive();
        for (const step of work) step();
        return result();
      },
    };
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#schedules.clear();
    for (const buffers of this.#bound) buffers.releaseAll();
    this.#parts.constants.dispose();
  }

  #checkAlive(): void {
    if (this.#isDisposed) throw disposed();
  }

  #buffers(): Buffers {
    return new Buffers(this.#parts.backend.heap, this.#parts.constants.addresses);
  }

  /** Gives a step's outputs their buffers, and returns the work that fills them, if there is any. */
  #place(slot: Slot, items: (PlannedStep | undefined)[], buffers: Buffers): (() => void) | undefined {
    const first = items.find(Boolean);
    if (!first) return undefined;
    if (slot.isAlias) return void buffers.alias(slot.outputs[0], slot.inputs[0]);
    const { backend } = this.#parts;
    const { outputs } = slot;
    outputs.forEach((name, at) =>
      buffers.allocate(
        name,
        items.map((item) => item?.outputs[at] ?? NOTHING),
      ),
    );
    const calls = items.map((_, item) =>
      [slot.inputs, outputs].map((names) => names.map((name) => buffers.address(name, item))),
    );
    if (first.runStacked) {
      const batch = items.map((item) => item?.inputs ?? []);
      return () => first.runStacked?.(calls[0][0], calls[0][1], batch);
    }
    return () => items.forEach((item, at) => item && runStep(item, calls[at][0], calls[at][1], backend));
  }

  #timed(slot: Slot, work: () => void): void {
    const { profile } = this.#parts;
    if (!profile) return work();
    const began = performance.now();
    work();
    const { calls, milliseconds } = profile.get(slot.node.op) ?? { calls: 0, milliseconds: 0 };
    profile.set(slot.node.op, { calls: calls + 1, milliseconds: milliseconds + performance.now() - began });
  }

  #schedule(dims: readonly Dims[]): Schedule {
    this.#checkAlive();
    const key = dims.join(";");
    const schedule = this.#schedules.get(key) ?? this.#plan(dims);
    this.#schedules.delete(key);
    this.#schedules.set(key, schedule);
    for (const oldest of this.#schedules.keys()) {
      if (this.#schedules.size <= CACHED_SCHEDULES) break;
      this.#schedules.delete(oldest);
    }
    return schedule;
  }

  #plan(dims: readonly Dims[]): Schedule {
    const { backend, constants, results } = this.#parts;
    const values = new Map(constants.values);
    if (dims.length !== this.inputs.length)
      throw invalidModel(this.name, `it takes ${this.inputs.length} inputs, not ${dims.length}`);
    const inputs = this.inputs.map((port, at): Value => {
      const fits =
        port.dims.length === dims[at].length &&
        port.dims.every((size, axis) => typeof size === "string" || size === dims[at][axis]);
      if (!fits)
        throw invalidModel(this.name, `its input "${port.name}" has the shape [${port.dims}], not [${dims[at]}]`);
      const value = { type: elementType(port.type), dims: [...dims[at]] };
      values.set(port.name, value);
      return value;
    });
    const steps: Schedule["steps"] = this.#slots.map((slot) => planStep(slot, values, backend));

    const needed = new Set(results);
    for (let index = steps.length - 1; index >= 0; index--) {
      const slot = this.#slots[index];
      if (!slot.outputs.some((name) => needed.has(name))) steps[index] = undefined;
      else if (slot.isAlias) needed.add(slot.inputs[0]);
      else if (!steps[index]?.outputs[0].data) for (const name of slot.inputs) needed.add(name);
    }
    return { inputs, steps, results: results.map((name) => values.get(name) as Value) };
  }
}

const NOTHING: Value = { type: "int32", dims: [0] };

function planLifetimes({ steps, constants, results }: ProgramParts): Slot[] {
  const owners = new Map<string, string>();
  const ownerOf = (name: string): string => owners.get(name) ?? name;
  const lastUses = new Map<string, Slot>();
  const slots = steps.map((step): Slot => {
    // All items share a constant, so it cannot stand in for a buffer that has them end to end.
    const isAlias = operatorFor(step.node.op).isView === true && !constants.values.has(step.inputs[0]);
    const { outputs } = step;
    const slot = { ...step, isAlias, releases: [] };
    if (isAlias) owners.set(outputs[0], ownerOf(step.inputs[0]));
    for (const name of [...step.inputs, ...outputs]) lastUses.set(ownerOf(name), slot);
    return slot;
  });
  for (const name of results) lastUses.delete(ownerOf(name));
  for (const [name, slot] of lastUses) slot.releases.push(name);
  return slots;
}
