// The WebAssembly instructions that the kernels use, as typed functions that return folded text.

export type ValueType = "i32" | "f32" | "v128";

export interface Expression<T extends ValueType> {
  readonly type: T;
  readonly text: string;
}

export type I32 = Expression<"i32">;
export type F32 = Expression<"f32">;
export type V128 = Expression<"v128">;
/** A plain number is a constant. */
export type Int = I32 | number;
export type Operand = Expression<ValueType> | number;

export function textOf(operand: Operand): string {
  return typeof operand === "number" ? `(i32.const ${operand})` : operand.text;
}

export function fold(instruction: string, ...operands: Operand[]): string {
  return `(${[instruction, ...operands.map(textOf)].join(" ")})`;
}

function instruction<T extends ValueType, Operands extends Operand[]>(type: T, name: string) {
  return (...operands: Operands): Expression<T> => ({ type, text: fold(name, ...operands) });
}

function load<T extends ValueType>(type: T, name: string) {
  return (address: Int, offset = 0): Expression<T> => ({ type, text: fold(`${name} offset=${offset}`, address) });
}

const integers = (name: string) => instruction<"i32", [Int, Int]>("i32", `i32.${name}`);
const floats = (name: string) => instruction<"f32", [F32, F32]>("f32", `f32.${name}`);
const vectors = (name: string) => instruction<"v128", [V128, V128]>("v128", name);

const chain = (name: string, first: Int, rest: Int[]): I32 =>
  rest.reduce<I32>((left, right) => integers(name)(left, right), { type: "i32", text: textOf(first) });

export const add = (first: Int, ...rest: Int[]): I32 => chain("add", first, rest);
export const mul = (first: Int, ...rest: Int[]): I32 => chain("mul", first, rest);
export const sub = integers("sub");
export const div = integers("div_u");
export const rem = integers("rem_u");
export const and = integers("and");
export const equal = integers("eq");
export const less = integers("lt_s");
/** For addresses, which may lie past 2 GiB. */
export const below = integers("lt_u");
export const select = (condition: I32, yes: Int, no: Int): I32 => ({
  type: "i32",
  text: fold("select", yes, no, condition),
});
export const min = (a: Int, b: Int): I32 => select(less(a, b), a, b);
export const max = (a: Int, b: Int): I32 => select(less(a, b), b, a);
export const roundUp = (value: Int, powerOfTwo: number): I32 => and(add(value, powerOfTwo - 1), -powerOfTwo);

export const i32 = {
  constant: (value: number): I32 => ({ type: "i32", text: textOf(value) }),
  load: load("i32", "i32.load"),
  atomicLoad: load("i32", "i32.atomic.load"),
};

export const f32 = {
  constant: (value: number): F32 => ({ type: "f32", text: `(f32.const ${value})` }),
  load: load("f32", "f32.load"),
  from: instruction<"f32", [I32]>("f32", "f32.convert_i32_s"),
  sqrt: instruction<"f32", [F32]>("f32", "f32.sqrt"),
  add: floats("add"),
  div: floats("div"),
  min: floats("min"),
  max: floats("max"),
};

export const v128 = {
  load: load("v128", "v128.load"),
  /** One 32-bit value in all four lanes. */
  loadSplat: load("v128", "v128.load32_splat"),
  loadLow32: load("v128", "v128.load32_zero"),
  loadLow64: load("v128", "v128.load64_zero"),
  /** Eight signed bytes, widened to 16 bits. */
  loadWidened: load("v128", "v128.load8x8_s"),
  loadLane: (address: I32, into: V128, lane: number): V128 => ({
    type: "v128",
    text: fold(`v128.load32_lane ${lane}`, address, into),
  }),
  and: vectors("v128.and"),
  /** The first operand where the mask is set, and the second elsewhere. */
  select: instruction<"v128", [V128, V128, V128]>("v128", "v128.bitselect"),
  /** Picks lanes from `a` followed by `b`. How many are listed decides their width. */
  shuffle(a: V128, b: V128, lanes: number[]): V128 {
    const width = 16 / lanes.length;
    const bytes = lanes.flatMap((lane) => range(width).map((byte) => lane * width + byte));
    return { type: "v128", text: fold(`i8x16.shuffle ${bytes.join(" ")}`, a, b) };
  },
};

export const f32x4 = {
  constant: (value: number): V128 => ({ type: "v128", text: `(v128.const f32x4${` ${value}`.repeat(4)})` }),
  splat: instruction<"v128", [F32]>("v128", "f32x4.splat"),
  first: instruction<"f32", [V128]>("f32", "f32x4.extract_lane 0"),
  from: instruction<"v128", [V128]>("v128", "f32x4.convert_i32x4_s"),
  abs: instruction<"v128", [V128]>("v128", "f32x4.abs"),
  add: vectors("f32x4.add"),
  sub: vectors("f32x4.sub"),
  mul: vectors("f32x4.mul"),
  div: vectors("f32x4.div"),
  // The pseudo forms are one instruction on x86-64; min and max spend several more on NaN and -0.
  min: vectors("f32x4.pmin"),
  max: vectors("f32x4.pmax"),
  relaxedMultiplyAdd: instruction<"v128", [V128, V128, V128]>("v128", "f32x4.relaxed_madd"),
};

export const i32x4 = {
  laneNumbers: { type: "v128", text: "(v128.const i32x4 0 1 2 3)" } as V128,
  splat: instruction<"v128", [Int]>("v128", "i32x4.splat"),
  add: vectors("i32x4.add"),
  sub: vectors("i32x4.sub"),
  less: vectors("i32x4.lt_s"),
  shiftLeft: instruction<"v128", [V128, Int]>("v128", "i32x4.shl"),
  /** Multiplies 16-bit lanes, and adds neighbouring products. */
  dot: vectors("i32x4.dot_i16x8_s"),
  widenLow: instruction<"v128", [V128]>("v128", "i32x4.extend_low_i16x8_s"),
};

export const i16x8 = { add: vectors("i16x8.add"), sub: vectors("i16x8.sub") };

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}
