import type { ByteRange } from "../bytes.ts";

export const BYTES_PER_ELEMENT = { float32: 4, uint8: 1, int8: 1, int32: 4, int64: 8, bool: 1 } as const;
export type DataType = keyof typeof BYTES_PER_ELEMENT;

/** `TensorProto.DataType`. */
export const TYPE_CODES: Record<DataType, number> = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7, bool: 9 };

export function typeOfCode(code: number): DataType | undefined {
  return (Object.keys(TYPE_CODES) as DataType[]).find((type) => TYPE_CODES[type] === code);
}

/** A stored tensor. Its bytes (little-endian, row-major) stay where they are until someone reads them. */
export interface Weight {
  type: DataType;
  dims: readonly number[];
  bytes: ByteRange;
}

export type Attribute =
  | { kind: "int" | "float"; value: number }
  | { kind: "ints" | "floats"; value: number[] }
  | { kind: "string"; value: string }
  | { kind: "tensor"; value: Weight };

export interface Node {
  /** Prefixed with its domain, if that is not ONNX's own. */
  op: string;
  name: string;
  /** "" is an omitted optional input. */
  inputs: string[];
  outputs: string[];
  attributes: Map<string, Attribute>;
}

export interface Port {
  name: string;
  type: DataType;
  /** A string is a size that is known only at run time. */
  dims: readonly (number | string)[];
}

export interface Graph {
  /** The file or model part that messages show. */
  name: string;
  opset: number;
  inputs: Port[];
  outputs: Port[];
  /** Each node comes after those it reads from. */
  nodes: Node[];
  weights: Map<string, Weight>;
}

export function elementCount(dims: readonly number[]): number {
  let count = 1;
  for (const size of dims) count *= size;
  return count;
}
