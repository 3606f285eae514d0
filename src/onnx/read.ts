import { type ByteFile, type ByteRange, joinRanges, refuseImpostor, sliceFile } from "../bytes.ts";
import { invalidModel, SpanwiseError } from "../errors.ts";
import { intWeight, weightOf } from "./builder.ts";
import { BYTES_PER_ELEMENT, elementCount, typeOfCode } from "./graph.ts";
import type { Attribute, DataType, Graph, Node, Port, Weight } from "./graph.ts";
import * as onnx from "./schema.ts";
import { type Message, WireFile } from "./wire.ts";

export type OpenExternal = (path: string) => Promise<ByteFile | undefined>;

interface Origin {
  name: string;
  openExternal: OpenExternal;
}

const OTHER_TYPES: Record<number, string> = { 8: "string", 10: "float16", 11: "float64", 16: "bfloat16" };

/** Reads an ONNX file's structure. Weights stay in their files; `openExternal` is called at each read of one. */
export async function readGraph(file: ByteFile, openExternal: OpenExternal): Promise<Graph> {
  await refuseImpostor(file);
  const origin = { name: file.name, openExternal };
  const model = await new WireFile(file).message(0, file.size);
  const body = await model.message(onnx.MODEL.graph);
  if (!body) throw invalidModel(file.name, "it holds no ONNX graph");

  const graph: Graph = { name: file.name, opset: 0, inputs: [], outputs: [], nodes: [], weights: new Map() };
  for await (const opset of model.messages(onnx.MODEL.opset)) {
    if (isOwnDomain(await opset.string(onnx.OPSET.domain))) graph.opset = opset.number(onnx.OPSET.version) ?? 0;
  }
  if (graph.opset === 0) throw invalidModel(file.name, "it is truncated, or names no ONNX opset");
  for await (const node of body.messages(onnx.GRAPH.node)) graph.nodes.push(await readNode(node, origin));
  for await (const tensor of body.messages(onnx.GRAPH.initializer)) {
    graph.weights.set(await tensor.string(onnx.TENSOR.name), await readWeight(tensor, origin));
  }
  for await (const value of body.messages(onnx.GRAPH.input)) {
    // Older exporters list the weights among the inputs.
    if (!graph.weights.has(await value.string(onnx.VALUE.name))) graph.inputs.push(await readPort(value, origin));
  }
  for await (const value of body.messages(onnx.GRAPH.output)) graph.outputs.push(await readPort(value, origin));
  return graph;
}

function isOwnDomain(domain: string): boolean {
  return domain === "" || domain === "ai.onnx";
}

async function readNode(node: Message, origin: Origin): Promise<Node> {
  const domain = await node.string(onnx.NODE.domain);
  const op = await node.string(onnx.NODE.op);
  const attributes = new Map<string, Attribute>();
  for await (const message of node.messages(onnx.NODE.attribute)) {
    const attribute = await readAttribute(message, origin);
    if (attribute) attributes.set(await message.string(onnx.ATTRIBUTE.name), attribute);
  }
  return {
    op: isOwnDomain(domain) ? op : `${domain}.${op}`,
    name: await node.string(onnx.NODE.name),
    inputs: await node.strings(onnx.NODE.input),
    outputs: await node.strings(onnx.NODE.output),
    attributes,
  };
}

/** Subgraphs and other kinds are left out: only operators that the runtime refuses have them. */
async function readAttribute(attribute: Message, origin: Origin): Promise<Attribute | undefined> {
  const { ATTRIBUTE, ATTRIBUTE_TYPES } = onnx;
  switch (attribute.number(ATTRIBUTE.type)) {
    case ATTRIBUTE_TYPES.float:
      return { kind: "float", value: attribute.number(ATTRIBUTE.float) ?? 0 };
    case ATTRIBUTE_TYPES.int:
      return { kind: "int", value: attribute.number(ATTRIBUTE.int) ?? 0 };
    case ATTRIBUTE_TYPES.string:
      return { kind: "string", value: await attribute.string(ATTRIBUTE.string) };
    case ATTRIBUTE_TYPES.floats:
      return { kind: "floats", value: await attribute.numbers(ATTRIBUTE.floats, "float") };
    case ATTRIBUTE_TYPES.ints:
      return { kind: "ints", value: await attribute.numbers(ATTRIBUTE.ints, "integer") };
    case ATTRIBUTE_TYPES.tensor: {
      const tensor = await attribute.message(ATTRIBUTE.tensor);
      return tensor && { kind: "tensor", value: await readWeight(tensor, origin) };
    }
    default:
      return undefined;
  }
}

function dataType(code: number | undefined, valueName: string, origin: Origin): DataType {
  const type = typeOfCode(code ?? 0);
  if (type) return type;
  throw new SpanwiseError(
    "UNSUPPORTED_MODEL",
    `${origin.name}: "${valueName}" has the element type ${OTHER_TYPES[code ?? 0] ?? code ?? "none"}. ` +
      "Export the model with float32 or int8 weights.",
  );
}

async function readWeight(tensor: Message, origin: Origin): Promise<Weight> {
  const name = await tensor.string(onnx.TENSOR.name);
  const type = dataType(tensor.number(onnx.TENSOR.type), name, origin);
  const dims = await tensor.numbers(onnx.TENSOR.dims, "integer");
  const size = elementCount(dims) * BYTES_PER_ELEMENT[type];
  if (!Number.isSafeInteger(size) || dims.some((dim) => !Number.isSafeInteger(dim) || dim < 0)) {
    throw invalidModel(origin.name, `the tensor "${name}" has an impossible shape`);
  }
  const isExternal = tensor.number(onnx.TENSOR.location) === onnx.EXTERNAL_LOCATION;
  const bytes = isExternal ? await externalBytes(tensor, size, origin) : await inlineBytes(tensor, type);
  if (bytes.size !== size) {
    throw invalidModel(origin.name, `the tensor "${name}" has ${bytes.size} bytes where its shape needs ${size}`);
  }
  return { type, dims, bytes };
}

async function inlineBytes(tensor: Message, type: DataType): Promise<ByteRange> {
  const raw = tensor.payloads(onnx.TENSOR.raw).at(-1);
  if (raw) return raw;
  // Packed floats are laid out just like raw ones.
  if (type === "float32") return joinRanges(tensor.payloads(onnx.TENSOR.floats));
  if (type === "int64") {
    const values = await tensor.numbers(onnx.TENSOR.int64s, "integer");
    // As a double, the largest int64 (an open-ended Slice) rounds up and would wrap.
    return intWeight(values.map((value) => Math.min(Math.trunc(value), Number.MAX_SAFE_INTEGER) || 0)).bytes;
  }
  const values = await tensor.numbers(onnx.TENSOR.int32s, "integer");
  return weightOf(type, [], type === "int32" ? Int32Array.from(values) : Uint8Array.from(values)).bytes;
}

async function externalBytes(tensor: Message, size: number, origin: Origin): Promise<ByteRange> {
  const entries = new Map<string, string>();
  for await (const entry of tensor.messages(onnx.TENSOR.external)) {
    entries.set(await entry.string(onnx.ENTRY.key), await entry.string(onnx.ENTRY.value));
  }
  const path = (entries.get("location") ?? "").replace(/^\.\//, "");
  if (/[\\:]/.test(path) || path.split("/").some((part) => part === "" || part === "..")) {
    throw invalidModel(origin.name, `it keeps weights in "${path}", which is outside its folder`);
  }
  const start = Number(entries.get("offset") ?? 0);
  const open = async (): Promise<ByteFile> => {
    const file = await origin.openExternal(path);
    if (!file) throw invalidModel(origin.name, `its weights file "${path}" is missing`);
    return sliceFile(file, start, size);
  };
  return {
    size: Number(entries.get("length") ?? size),
    read: async (offset, length) => (await open()).read(offset, length),
  };
}

async function readPort(value: Message, origin: Origin): Promise<Port> {
  const name = await value.string(onnx.VALUE.name);
  const tensorType = await (await value.message(onnx.VALUE.type))?.message(onnx.TYPE.tensor);
  const shape = await tensorType?.message(onnx.TENSOR_TYPE.shape);
  const dims: (number | string)[] = [];
  for await (const dim of shape?.messages(onnx.SHAPE.dim) ?? []) {
    const size = dim.number(onnx.DIM.value) ?? -1;
    dims.push(Number.isSafeInteger(size) && size >= 0 ? size : await dim.string(onnx.DIM.name));
  }
  return { name, type: dataType(tensorType?.number(onnx.TENSOR_TYPE.element), name, origin), dims };
}
