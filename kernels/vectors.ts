// Building blocks that several kernels share.

import { TASK_ROWS } from "../src/backend/abi.ts";
import type { Code } from "./assembler.ts";
import { add, and, f32x4, i32x4, less, min, mul, sub, v128 } from "./instructions.ts";
import type { F32, I32, Int, V128 } from "./instructions.ts";

/** One vector's place in a run of floats. In the last vector of a run, only the first lanes may be real. */
export interface Lanes {
  /** In bytes. */
  at: I32;
  load(base: I32): V128;
  /** The value, with `filler` in the lanes past the end. */
  real(value: V128, filler?: number): V128;
  store(base: I32, value: V128): void;
}

/** Visits `count` floats four at a time. The body is emitted twice: for whole vectors, and for the remainder. */
export function eachVector(code: Code, count: Int, body: (lanes: Lanes) => void): void {
  const wholeBytes = code.local(mul(and(count, -4), 4));
  code.loop({ to: wholeBytes, step: 16 }, (at) =>
    body({
      at,
      load: (base) => v128.load(add(base, at)),
      real: (value) => value,
      store: (base, value) => code.store(add(base, at), value),
    }),
  );
  const left = code.local(and(count, 3));
  code.when(left, () =>
    body({
      at: wholeBytes,
      load: (base) => v128.load(add(base, wholeBytes)),
      real: (value, filler = 0) => v128.select(value, f32x4.constant(filler), firstLanes(left)),
      store: (base, value) => storeFirst(code, add(base, wholeBytes), value, left),
    }),
  );
}

export function firstLanes(count: Int): V128 {
  return i32x4.less(i32x4.laneNumbers, i32x4.splat(count));
}

/** Stores the first `count` lanes, which may be none or all. */
export function storeFirst(code: Code, address: I32, value: V128, count: I32): void {
  const [to, lanes] = [code.local(address), code.local(value)];
  code.when(
    less(3, count),
    () => code.store(to, lanes),
    () => {
      for (const lane of [0, 1, 2]) {
        code.when(less(lane, count), () => code.emit(`v128.store32_lane offset=${4 * lane} ${lane}`, to, lanes));
      }
    },
  );
}

export function acrossLanes(code: Code, combine: (a: V128, b: V128) => V128, lanes: V128): F32 {
  const halves = code.local(combine(lanes, v128.shuffle(lanes, lanes, [2, 3, 0, 1])));
  return code.local(f32x4.first(combine(halves, v128.shuffle(halves, halves, [1, 0, 3, 2]))));
}

/** Four rows of four 32-bit values, as columns. */
export function transpose(code: Code, rows: V128[]): V128[] {
  const [a, b, c, d] = rows.map((row) => code.local(row));
  return [
    [0, 4, 1, 5],
    [2, 6, 3, 7],
  ].flatMap((lanes) => {
    const [upper, lower] = [code.local(v128.shuffle(a, b, lanes)), code.local(v128.shuffle(c, d, lanes))];
    return [v128.shuffle(upper, lower, [0, 2]), v128.shuffle(upper, lower, [1, 3])];
  });
}

/** `coefficients` start with the constant term. */
export function polynomial(code: Code, x: V128, coefficients: number[]): V128 {
  return coefficients.map(f32x4.constant).reduceRight((higher, term) => code.multiplyAdd(higher, x, term));
}

/** Adding this rounds a float to the nearest integer, and leaves that integer in the low bits. */
export const ROUNDING_BIAS = 1.5 * 2 ** 23;

export function eachTaskRow(code: Code, task: I32, rows: I32, body: (row: I32) => void): void {
  const from = code.local(mul(task, TASK_ROWS));
  code.loop({ from, to: min(rows, add(from, TASK_ROWS)) }, body);
}

/** The address of a row of floats. */
export function rowAddress(code: Code, base: I32, row: Int, width: Int): I32 {
  return code.local(add(base, mul(row, width, 4)));
}

/** Rows past the last repeat it, so that a partial tile needs no kernel of its own. */
export function clampRow(row: Int, rows: I32): I32 {
  return min(row, sub(rows, 1));
}
