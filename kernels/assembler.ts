// TypeScript loops run at build time and unroll; only the loops and branches of `Code` reach the wasm.

import { KERNEL_ARGUMENTS, type KernelName } from "../src/backend/abi.ts";
import { add, f32, f32x4, fold, i32, less, textOf } from "./instructions.ts";
import type { Expression, F32, I32, Int, Operand, V128, ValueType } from "./instructions.ts";

export interface Variant {
  relaxed: boolean;
  shared: boolean;
}

export interface Local<T extends ValueType> extends Expression<T> {
  set(value: Expression<T>): void;
}

/** A function of the module. */
export interface Routine<Parameter extends string = string> {
  name: string;
  parameters: readonly Parameter[];
  exported: boolean;
  write(code: Code, parameters: Record<Parameter, Local<"i32">>): void;
}

/** Collects one function's body. */
export class Code {
  readonly variant: Variant;
  readonly callees = new Set<Routine>();
  readonly #locals: string[] = [];
  readonly #body: string[] = [];
  #labels = 0;

  constructor(variant: Variant) {
    this.variant = variant;
  }

  emit(instruction: string, ...operands: Operand[]): void {
    this.#body.push(fold(instruction, ...operands));
  }

  /** Expressions are text, and are computed wherever they appear: a local computes one once. */
  local<T extends ValueType>(value: Expression<T>): Local<T> {
    const name = `$local${this.#locals.length}`;
    this.#locals.push(`(local ${name} ${value.type})`);
    const local = this.variable(name, value.type);
    local.set(value);
    return local;
  }

  variable<T extends ValueType>(name: string, type: T): Local<T> {
    return { type, text: `(local.get ${name})`, set: (value) => this.emit(`local.set ${name}`, value) };
  }

  store(address: Int, value: Expression<ValueType>, offset = 0): void {
    this.emit(`${value.type}.store offset=${offset}`, address, value);
  }

  when(condition: I32, then: () => void, otherwise?: () => void): void {
    this.#body.push(textOf(condition), "if");
    then();
    if (otherwise) {
      this.#body.push("else");
      otherwise();
    }
    this.#body.push("end");
  }

  /** Runs the body, and again for as long as the condition that it returns holds. */
  repeat(body: () => I32): void {
    const label = `$loop${this.#labels++}`;
    this.#body.push(`loop ${label}`);
    this.emit(`br_if ${label}`, body());
    this.#body.push("end");
  }

  /** Runs the body again and again, until one of its exits is taken. */
  until(body: (exitIf: (condition: I32) => void) => void): void {
    const [exit, again] = [`$exit${this.#labels}`, `$loop${this.#labels++}`];
    this.#body.push(`block ${exit}`, `loop ${again}`);
    body((condition) => this.emit(`br_if ${exit}`, condition));
    this.#body.push(`br ${again}`, "end", "end");
  }

  loop({ from = 0, to, step = 1 }: { from?: Int; to: Int; step?: number }, body: (index: I32) => void): void {
    const index = this.local(add(from));
    const end = this.local(add(to));
    this.when(less(index, end), () =>
      this.repeat(() => {
        body(index);
        index.set(add(index, step));
        return less(index, end);
      }),
    );
  }

  call<Parameter extends string>(callee: Routine<Parameter>, values: Record<Parameter, Int>): void {
    this.callees.add(callee);
    this.emit(`call $${callee.name}`, ...callee.parameters.map((name) => values[name]));
  }

  /** a * b + c, fused where the engine can. */
  multiplyAdd(a: V128, b: V128, c: V128): V128 {
    return this.variant.relaxed ? f32x4.relaxedMultiplyAdd(a, b, c) : f32x4.add(f32x4.mul(a, b), c);
  }

  toString(): string {
    return [...this.#locals, ...this.#body].join("\n");
  }
}

export function routine<const Parameter extends string>(
  name: string,
  parameters: readonly Parameter[],
  write: Routine<Parameter>["write"],
): Routine<Parameter> {
  return { name, parameters, exported: false, write };
}

type Signature<Name extends KernelName> = (typeof KERNEL_ARGUMENTS)[Name];
type Arguments<Name extends KernelName> = {
  [Key in keyof Signature<Name>]: Signature<Name>[Key] extends "f32" ? F32 : I32;
} & { task: I32; scratch: I32 };

/** An entry point. It does one task of a job whose arguments are in memory, so any thread can run it. */
export function kernel<Name extends KernelName>(
  name: Name,
  write: (code: Code, values: Arguments<Name>) => void,
): Routine {
  const entry = routine(name, ["block", "task", "scratch"], (code, { block, task, scratch }) => {
    const values = Object.entries(KERNEL_ARGUMENTS[name]).map(([key, type], index) => [
      key,
      code.local<ValueType>((type === "f32" ? f32 : i32).load(block, 4 * index)),
    ]);
    write(code, { ...Object.fromEntries(values), task, scratch });
  });
  return { ...entry, exported: true };
}

/** The text of a module with these routines and all that they call. */
export function assemble(routines: Routine[], variant: Variant, declarations = ""): string {
  const queue = new Set(routines);
  const functions: string[] = [];
  for (const { name, parameters, exported, write } of queue) {
    const code = new Code(variant);
    write(code, Object.fromEntries(parameters.map((key) => [key, code.variable(`$${key}`, "i32")])));
    for (const callee of code.callees) queue.add(callee);
    const header = [exported ? `(export "${name}")` : "", ...parameters.map((key) => `(param $${key} i32)`)];
    functions.push(`(func $${name} ${header.join(" ")}\n${code})`);
  }
  const memory = `(import "env" "memory" (memory 1 65536 ${variant.shared ? "shared" : ""}))`;
  return `(module ${memory}\n${declarations}\n${functions.join("\n")})`;
}
