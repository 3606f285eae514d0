import protobuf from "protobufjs/minimal.js";
import { type ByteRange, sliceFile } from "../bytes.ts";
import { attributesOf } from "./builder.ts";
import { type Attribute, type Graph, type Node, type Port, TYPE_CODES, type Weight } from "./graph.ts";
import * as onnx from "./schema.ts";
import { WIRE } from "./wire.ts";

/** Static hosts, Cloudflare among them, take files of up to 25 MiB. */
const WEIGHT_FILE_BYTES = 24 * 2 ** 20;
/** Smaller tensors stay in the graph, where other runtimes' shape inference expects shapes and axes to be. */
const INLINE_BYTES = 1024;
const ALIGNMENT = 64;
const IR_VERSION = 8;

type Writer = protobuf.Writer;

interface Placement {
  path: string;
  offset: number;
}

/** Yields the weight files `${stem}-1.bin` and so on, one at a time, and then `${stem}.onnx`. */
export async function* writeGraph(
  source: Graph,
  stem: string,
  fileBytes: number = WEIGHT_FILE_BYTES,
): AsyncGenerator<[path: string, bytes: Uint8Array]> {
  const graph = splitLargeWeights(source, fileBytes);
  const placements = new Map<Weight, Placement>();
  for (const [index, { parts, size }] of planFiles(graph, fileBytes).entries()) {
    const path = `${stem}-${index + 1}.bin`;
    const bytes = new Uint8Array(size);
    for (const { weight, offset } of parts) {
      bytes.set(await readAll(weight.bytes), offset);
      placements.set(weight, { path, offset });
    }
    yield [path, bytes];
  }

  const writer = protobuf.Writer.create();
  integer(writer, onnx.MODEL.irVersion, IR_VERSION);
  text(writer, onnx.MODEL.producer, "spanwise");
  open(writer, onnx.MODEL.graph);
  for (const node of graph.nodes) await writeNode(writer, node);
  text(writer, onnx.GRAPH.name, stem);
  for (const [name, weight] of graph.weights) {
    await writeTensor(open(writer, onnx.GRAPH.initializer), name, weight, placements.get(weight));
  }
  for (const port of graph.inputs) writePort(open(writer, onnx.GRAPH.input), port);
  for (const port of graph.outputs) writePort(open(writer, onnx.GRAPH.output), port);
  writer.ldelim();
  integer(open(writer, onnx.MODEL.opset), onnx.OPSET.version, graph.opset).ldelim();
  yield [`${stem}.onnx`, writer.finish()];
}

/** An ONNX tensor lies in one file, so a larger one is stored as a Concat of parts. */
function splitLargeWeights(graph: Graph, fileBytes: number): Graph {
  const weights = new Map<string, Weight>();
  const joins: Node[] = [];
  for (const [name, weight] of graph.weights) {
    if (weight.bytes.size <= fileBytes) {
      weights.set(name, weight);
      continue;
    }
    const [rows, ...rest] = weight.dims;
    const rowBytes = weight.bytes.size / rows;
    const step = Math.max(1, Math.floor(fileBytes / rowBytes));
    const whole = { name, size: weight.bytes.size, read: weight.bytes.read.bind(weight.bytes) };
    const inputs: string[] = [];
    for (let row = 0; row < rows; row += step) {
      const count = Math.min(step, rows - row);
      const part = `${name}/part_${inputs.length}`;
      const bytes = sliceFile(whole, row * rowBytes, count * rowBytes);
      weights.set(part, { type: weight.type, dims: [count, ...rest], bytes });
      inputs.push(part);
    }
    joins.push({ op: "Concat", name: `${name}/join`, inputs, outputs: [name], attributes: attributesOf({ axis: 0 }) });
  }
  return { ...graph, weights, nodes: [...joins, ...graph.nodes] };
}

/** Weights are stored in the order of their first use, so that loading reads each file once. */
function planFiles(graph: Graph, fileBytes: number): { parts: { weight: Weight; offset: number }[]; size: number }[] {
  const files: ReturnType<typeof planFiles> = [];
  const names = [...graph.nodes.flatMap((node) => node.inputs), ...graph.weights.keys()];
  for (const weight of new Set(names.map((name) => graph.weights.get(name)))) {
    if (!weight || weight.bytes.size < INLINE_BYTES) continue;
    let file = files.at(-1);
    let offset = Math.ceil((file?.size ?? 0) / ALIGNMENT) * ALIGNMENT;
    if (!file || offset + weight.bytes.size > fileBytes) {
      files.push((file = { parts: [], size: 0 }));
      offset = 0;
    }
    file.parts.push({ weight, offset });
    file.size = offset + weight.bytes.size;
  }
  return files;
}

const readAll = (range: ByteRange): Promise<Uint8Array> => range.read(0, range.size);
const tag = (writer: Writer, id: number, wire: number): Writer => writer.uint32((id << 3) | wire);
const open = (writer: Writer, id: number): Writer => tag(writer, id, WIRE.bytes).fork();
const text = (writer: Writer, id: number, value: string): Writer => tag(writer, id, WIRE.bytes).string(value);
const float = (writer: Writer, id: number, value: number): Writer => tag(writer, id, WIRE.fixed32).float(value);
const integer = (writer: Writer, id: number, value: number): Writer =>
  tag(writer, id, WIRE.varint).int64(Math.min(value, Number.MAX_SAFE_INTEGER));

async function writeNode(writer: Writer, node: Node): Promise<void> {
  open(writer, onnx.GRAPH.node);
  for (const input of node.inputs) text(writer, onnx.NODE.input, input);
  for (const output of node.outputs) text(writer, onnx.NODE.output, output);
  text(writer, onnx.NODE.name, node.name);
  text(writer, onnx.NODE.op, node.op);
  for (const [name, attribute] of node.attributes) {
    await writeAttribute(open(writer, onnx.NODE.attribute), name, attribute);
  }
  writer.ldelim();
}

async function writeAttribute(writer: Writer, name: string, attribute: Attribute): Promise<void> {
  text(writer, onnx.ATTRIBUTE.name, name);
  const id = onnx.ATTRIBUTE[attribute.kind];
  if (attribute.kind === "tensor") await writeTensor(open(writer, id), "", attribute.value);
  else if (attribute.kind === "string") text(writer, id, attribute.value);
  else {
    const write = attribute.kind.startsWith("int") ? integer : float;
    for (const value of [attribute.value].flat()) write(writer, id, value);
  }
  integer(writer, onnx.ATTRIBUTE.type, onnx.ATTRIBUTE_TYPES[attribute.kind]).ldelim();
}

async function writeTensor(writer: Writer, name: string, weight: Weight, placement?: Placement): Promise<void> {
  for (const dim of weight.dims) integer(writer, onnx.TENSOR.dims, dim);
  integer(writer, onnx.TENSOR.type, TYPE_CODES[weight.type]);
  text(writer, onnx.TENSOR.name, name);
  if (placement) {
    const entries = { location: placement.path, offset: placement.offset, length: weight.bytes.size };
    for (const [key, value] of Object.entries(entries)) {
      text(open(writer, onnx.TENSOR.external), onnx.ENTRY.key, key);
      text(writer, onnx.ENTRY.value, String(value)).ldelim();
    }
    integer(writer, onnx.TENSOR.location, onnx.EXTERNAL_LOCATION);
  } else {
    const bytes = await readAll(weight.bytes);
    tag(writer, onnx.TENSOR.raw, WIRE.bytes).bytes(bytes);
  }
  writer.ldelim();
}

function writePort(writer: Writer, port: Port): void {
  text(writer, onnx.VALUE.name, port.name);
  open(open(writer, onnx.VALUE.type), onnx.TYPE.tensor);
  integer(writer, onnx.TENSOR_TYPE.element, TYPE_CODES[port.type]);
  open(writer, onnx.TENSOR_TYPE.shape);
  for (const dim of port.dims) {
    open(writer, onnx.SHAPE.dim);
    if (typeof dim === "number") integer(writer, onnx.DIM.value, dim);
    else if (dim) text(writer, onnx.DIM.name, dim);
    writer.ldelim();
  }
  writer.ldelim().ldelim().ldelim().ldelim();
}
