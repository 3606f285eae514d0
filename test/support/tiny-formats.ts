// Writers for the file formats of a spaCy pipeline, sharing no code with the readers under test.
import { zipSync } from "fflate";

export const utf8 = (text) => new Uint8Array(Buffer.from(text));
export const json = (value) => utf8(JSON.stringify(value));
export const floatBytes = (values) => new Uint8Array(Float32Array.from(values).buffer);
const join = (parts) => new Uint8Array(Buffer.concat(parts.map((part) => Buffer.from(part))));

function bigEndian(value, size) {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64BE(BigInt.asUintN(64, BigInt(value)));
  return bytes.subarray(8 - size);
}

/** The shortest of the tagged forms, given as [tag, bytes], that holds `value`. */
function shortest(value, forms) {
  const [tag, size] = forms.find(([, bytes]) => BigInt(value) < 1n << BigInt(8 * bytes));
  return join([[tag], bigEndian(value, size)]);
}

const sized = (first, sizes) => sizes.map((size, index) => [first + index, size]);

export function msgpack(value) {
  if (value === null) return Uint8Array.of(0xc0);
  if (typeof value === "boolean") return Uint8Array.of(value ? 0xc3 : 0xc2);
  if (typeof value === "bigint" || Number.isSafeInteger(value)) {
    if (value >= -32 && value < 128) return Uint8Array.of(Number(value));
    if (value >= 0) return shortest(value, sized(0xcc, [1, 2, 4, 8]));
    const [tag, size] = sized(0xd0, [1, 2, 4, 8]).find(([, bytes]) => value >= -(2 ** (8 * bytes - 1)));
    return join([[tag], bigEndian(value, size)]);
  }
  if (typeof value === "number") return join([[0xcb], new Uint8Array(Float64Array.of(value).buffer).reverse()]);
  if (value instanceof Uint8Array) return join([shortest(value.length, sized(0xc4, [1, 2, 4])), value]);
  if (typeof value === "string") {
    const bytes = utf8(value);
    return join([bytes.length < 32 ? [0xa0 | bytes.length] : shortest(bytes.length, sized(0xd9, [1, 2, 4])), bytes]);
  }
  const isList = Array.isArray(value);
  const items = isList ? value.map((item) => [item]) : value instanceof Map ? [...value] : Object.entries(value);
  const [small, large] = isList ? [0x90, 0xdc] : [0x80, 0xde];
  const header = items.length < 16 ? [small | items.length] : shortest(items.length, sized(large, [2, 4]));
  return join([header, ...items.flat(1).map(msgpack)]);
}

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));

/** A layer is `{ name, refs?, attrs?, params?, shims? }`, and a tensor `{ dims, data }`. */
export function thincModel(layers) {
  const array = ({ dims, data }) =>
    new Map([
      [utf8("type"), "<f4"],
      [utf8("shape"), dims],
      [utf8("data"), floatBytes(data)],
    ]);
  return msgpack({
    nodes: layers.map(({ name, refs = {} }, index) => ({ index, name, dims: {}, refs })),
    attrs: layers.map(({ attrs = {} }) => mapValues(attrs, msgpack)),
    params: layers.map(({ params = {} }) => mapValues(params, array)),
    shims: layers.map(({ shims = [] }) => shims),
  });
}

/** A state dict as pickle's protocol 2 has it. Each tensor's storage is named after its position. */
export function pickledStateDict(tensors, rebuild = "torch._utils\n_rebuild_tensor_v2") {
  const long = (value) => bigEndian(value, 4).reverse();
  const text = (value) => join(["X", long(utf8(value).length), value]);
  const integer = (value) => (value < 256 ? join(["K", [value]]) : join(["J", long(value)]));
  const tuple = (values) => join(["(", ...values.map(integer), "t"]);
  const entries = Object.entries(tensors).flatMap(([name, { dims, data }], index) => {
    const strides = dims.map((_, axis) => dims.slice(axis + 1).reduce((a, b) => a * b, 1));
    const callable = index === 0 ? `c${rebuild}\nq\x01` : "h\x01";
    const storage = [text("storage"), "ctorch\nFloatStorage\n", text(`${index}`), text("cpu"), integer(data.length)];
    return [text(name), callable, "((", ...storage, "tQ", integer(0), tuple(dims), tuple(strides), [0x89], "h\x00)RtR"];
  });
  return join([[0x80, 2], "ccollections\nOrderedDict\nq\x00)R(", ...entries, "u}b."]);
}

export function torchZip(tensors, pickle = pickledStateDict(tensors)) {
  const storages = Object.values(tensors).map(({ data }, index) => [`archive/data/${index}`, floatBytes(data)]);
  const entries = { "archive/data.pkl": pickle, "archive/byteorder": utf8("little"), ...Object.fromEntries(storages) };
  return zipSync(entries, { level: 0, mtime: "2020-01-02" });
}

export function npy({ dims, data }) {
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${dims.join(", ")}), }`.padEnd(117) + "\n";
  return join([[0x93], "NUMPY", [1, 0, header.length, 0], header, floatBytes(data)]);
}
