import type { Address, Heap } from "../backend/heap.ts";
import { throwIfAborted } from "../errors.ts";
import { BYTES_PER_ELEMENT, type DataType, elementCount, type Weight } from "../onnx/graph.ts";
import { saturate } from "../ops/elementwise.ts";
import type { ElementType, Value } from "../ops/operator.ts";
import { KNOWN_ELEMENTS } from "./planning.ts";

/** Weights pass through JavaScript this much at a time, so that a model is never in memory twice. */
const CHUNK_BYTES = 2 ** 20;

export function elementType(type: DataType): ElementType {
  return type === "float32" ? "float32" : "int32";
}

/** Stored elements as run-time ones. */
export function decode(type: DataType, bytes: Uint8Array): Float32Array | Int32Array {
  const { buffer } = new Uint8Array(bytes);
  if (type === "float32") return new Float32Array(buffer);
  if (type === "int32") return new Int32Array(buffer);
  if (type === "int64") return Int32Array.from(new BigInt64Array(buffer), (value) => saturate(Number(value)));
  return new Int32Array(type === "int8" ? new Int8Array(buffer) : bytes);
}

export async function describeWeight({ type, dims, bytes }: Weight): Promise<Value> {
  const data = elementCount(dims) <= KNOWN_ELEMENTS ? decode(type, await bytes.read(0, bytes.size)) : undefined;
  return { type: elementType(type), dims, data, isConstant: true };
}

async function* chunks({ bytes }: Weight, signal?: AbortSignal): AsyncGenerator<[offset: number, chunk: Uint8Array]> {
  for (let offset = 0; offset < bytes.size; offset += CHUNK_BYTES) {
    throwIfAborted(signal);
    yield [offset, await bytes.read(offset, Math.min(CHUNK_BYTES, bytes.size - offset))];
  }
}

export async function copyAsStored(heap: Heap, weight: Weight, to: Address, signal?: AbortSignal): Promise<void> {
  for await (const [offset, chunk] of chunks(weight, signal)) heap.bytes.set(chunk, to + offset);
}

export async function copyDecoded(heap: Heap, weight: Weight, to: Address, signal?: AbortSignal): Promise<void> {
  const width = BYTES_PER_ELEMENT[weight.type];
  if (width === 4) return copyAsStored(heap, weight, to, signal);
  for await (const [offset, chunk] of chunks(weight, signal))
    heap.write(to + (4 * offset) / width, decode(weight.type, chunk));
}
