// Precision "fast": rewrites a graph's large float weights as 8-bit ones with a scale per channel, in plain ONNX.
// The new weights are computed as they are read, so loading and converting share this and neither holds a copy.

import type { ByteRange } from "../bytes.ts";
import { attributesOf } from "../onnx/builder.ts";
import { elementCount, type Graph, type Node, type Weight } from "../onnx/graph.ts";
import { NodeReader } from "../ops/operator.ts";
import { joinedParts, prune } from "./normalize.ts";

/** Smaller matrices gain no speed, and smaller tables (of positions, say) no room worth their error. */
const SMALLEST_MATRIX = 2 ** 12;
const SMALLEST_TABLE = 2 ** 20;
const FIRST_OPSET_WITH_AXIS = 13;
const CHUNK_BYTES = 2 ** 20;
const LARGEST_BYTE = 127;

interface Quantized {
  values: Weight;
  scales: Weight;
}

export function quantize(graph: Graph): Graph {
  if (graph.opset < FIRST_OPSET_WITH_AXIS) return graph;
  const weights = new Map(graph.weights);
  /** Values that are a stored matrix, perhaps transposed. */
  const matrices = new Map([...weights].map(([name, weight]) => [name, { weight, transposed: false }]));
  const nodes: Node[] = [];

  function dequantized(name: string, axis: number, make: () => Quantized): string {
    const inputs = [`${name}/values`, `${name}/scales`];
    if (!weights.has(inputs[0])) {
      const { values, scales } = make();
      weights.set(inputs[0], values).set(inputs[1], scales);
      nodes.push({ op: "DequantizeLinear", name, inputs, outputs: [name], attributes: attributesOf({ axis }) });
    }
    return name;
  }

  function rewrite(node: Node): Node {
    const reader = new NodeReader(node, graph);
    const [first, second] = node.inputs.map((name) => matrices.get(name));
    const joined = node.inputs.length > 0 && joinedParts(node, reader, weights);
    if (joined) matrices.set(node.outputs[0], { weight: joined, transposed: false });
    if (first && node.op === "Identity") matrices.set(node.outputs[0], first);
    if (first && node.op === "Transpose" && reader.ints("perm")?.[0] !== 0) {
      matrices.set(node.outputs[0], { ...first, transposed: !first.transposed });
    }
    if (
      node.op === "Gather" &&
      reader.int("axis", 0) === 0 &&
      first &&
      !first.transposed &&
      isLarge(first.weight, SMALLEST_TABLE)
    ) {
      return {
        ...node,
        inputs: node.inputs.with(
          0,
          dequantized(`${node.inputs[0]}/by_row`, 0, () => byRow(first.weight)),
        ),
      };
    }
    if ((node.op === "MatMul" || node.op === "Gemm") && second && isLarge(second.weight, SMALLEST_MATRIX)) {
      const transposed = second.transposed !== (reader.int("transB", 0) !== 0);
      const name = dequantized(`${node.inputs[1]}/by_${transposed ? "turned_" : ""}column`, 1, () =>
        byColumn(second.weight, transposed),
      );
      return {
        ...node,
        inputs: node.inputs.with(1, name),
        attributes: new Map([...node.attributes].filter(([key]) => key !== "transB")),
      };
    }
    return node;
  }

  for (const node of graph.nodes) nodes.push(rewrite(node));
  return prune({ ...graph, nodes, weights });
}

function isLarge({ type, dims }: Weight, least: number): boolean {
  return type === "float32" && dims.length === 2 && elementCount(dims) >= least;
}

/** Visits the matrix a few rows at a time. */
async function eachChunk(
  { dims, bytes }: Weight,
  from: number,
  to: number,
  visit: (rows: Float32Array, first: number) => void,
): Promise<void> {
  const rowBytes = 4 * dims[1];
  const step = Math.ceil(CHUNK_BYTES / rowBytes);
  for (let row = from; row < to; row += step) {
    const chunk = await bytes.read(row * rowBytes, Math.min(step, to - row) * rowBytes);
    const aligned = chunk.byteOffset % 4 === 0 ? chunk : new Uint8Array(chunk);
    visit(new Float32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4), row);
  }
}

const scaleFor = (largest: number): number => Math.fround(largest / LARGEST_BYTE) || 1;
/** Far quicker than Math.round, for values within a byte's range. */
const round = (value: number): number => ((value + 128.5) | 0) - 128;

/** Rounds one row into `out` at `start`, `start + step` and so on, and gives its scale. */
function roundRow(row: Float32Array, out: Int8Array, start: number, step: number): number {
  let largest = 0;
  for (let at = 0; at < row.length; at++) if (Math.abs(row[at]) > largest) largest = Math.abs(row[at]);
  const scale = scaleFor(largest);
  for (let at = 0; at < row.length; at++) out[start + at * step] = round(row[at] / scale);
  return scale;
}

function bytesOf(array: Int8Array | Float32Array, offset: number, length: number): Uint8Array {
  return new Uint8Array(array.buffer, offset, length);
}

/** The scales fall out of rounding the values, which are read first. `finish` rounds whatever has not been. */
function scalesWeight(scales: Float32Array, finish: () => Promise<unknown>): Weight {
  const bytes: ByteRange = {
    size: scales.byteLength,
    async read(offset, length) {
      if (scales.includes(0)) await finish();
      return bytesOf(scales, offset, length);
    },
  };
  return { type: "float32", dims: [scales.length], bytes };
}

function byRow(table: Weight): Quantized {
  const [rows, width] = table.dims;
  const scales = new Float32Array(rows);
  async function read(offset: number, length: number): Promise<Uint8Array> {
    const [from, to] = [Math.floor(offset / width), Math.ceil((offset + length) / width)];
    const values = new Int8Array((to - from) * width);
    await eachChunk(table, from, to, (chunk, first) => {
      for (let at = 0, row = first; at < chunk.length; at += width, row++) {
        scales[row] = roundRow(chunk.subarray(at, at + width), values, (row - from) * width, 1);
      }
    });
    return bytesOf(values, offset - from * width, length);
  }
  return {
    values: { type: "int8", dims: table.dims, bytes: { size: rows * width, read } },
    scales: scalesWeight(scales, () => read(0, rows * width)),
  };
}

/** As [depth, columns], however the matrix is stored. */
function byColumn(matrix: Weight, transposed: boolean): Quantized {
  const [depth, columns] = transposed ? matrix.dims.toReversed() : matrix.dims;
  const scales = new Float32Array(columns);
  async function roundAll(): Promise<Int8Array> {
    const values = new Int8Array(depth * columns);
    if (transposed) {
      await eachChunk(matrix, 0, columns, (chunk, first) => {
        for (let at = 0, column = first; at < chunk.length; at += depth, column++) {
          scales[column] = roundRow(chunk.subarray(at, at + depth), values, column, columns);
        }
      });
      return values;
    }
    const largest = new Float32Array(columns);
    await eachChunk(matrix, 0, depth, (chunk) => widenMaxima(chunk, largest));
    scales.set(largest.map(scaleFor));
    await eachChunk(matrix, 0, depth, (chunk, first) => roundColumns(chunk, scales, values.subarray(first * columns)));
    return values;
  }
  // Kept only until its end has been read.
  let pending: Int8Array | undefined;
  async function read(offset: number, length: number): Promise<Uint8Array> {
    const values = pending ?? (await roundAll());
    pending = offset + length < values.length ? values : undefined;
    return bytesOf(values, offset, length);
  }
  return {
    values: { type: "int8", dims: [depth, columns], bytes: { size: depth * columns, read } },
    scales: scalesWeight(scales, roundAll),
  };
}

function widenMaxima(rows: Float32Array, largest: Float32Array): void {
  for (let start = 0; start < rows.length; start += largest.length) {
    for (let column = 0; column < largest.length; column++) {
      if (Math.abs(rows[start + column]) > largest[column]) largest[column] = Math.abs(rows[start + column]);
    }
  }
}

function roundColumns(rows: Float32Array, scales: Float32Array, out: Int8Array): void {
  for (let start = 0; start < rows.length; start += scales.length) {
    for (let column = 0; column < scales.length; column++)
      out[start + column] = round(rows[start + column] / scales[column]);
  }
}
