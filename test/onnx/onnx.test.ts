import onnxProto from "onnx-proto";
import { expect, test } from "vitest";
import { memoryFile } from "../../src/bytes.ts";
import { SpanwiseError } from "../../src/errors.ts";
import { readGraph } from "../../src/onnx/read.ts";
import { writeGraph } from "../../src/onnx/write.ts";
import { writeLayer } from "../support/layers.ts";
import { list, seeded, Sketch, upTo, withProgram } from "../support/tensors.ts";

const { ModelProto } = onnxProto.onnx;
const bytesOf = (array) => new Uint8Array(array.buffer);
const text = (string) => new TextEncoder().encode(string);
const port = (name, elemType, dims) => ({
  name,
  type: {
    tensorType: {
      elemType,
      shape: { dim: dims.map((size) => (typeof size === "string" ? { dimParam: size } : { dimValue: size })) },
    },
  },
});
const external = (location) => ({
  name: "far",
  dataType: 1,
  dims: [2],
  dataLocation: 1,
  externalData: Object.entries({ location, offset: "4", length: "8" }).map(([key, value]) => ({ key, value })),
});

/** Slice(x * raw + listed + far, 1, the end) * 2, written by another library. */
function sample(changes = {}) {
  const graph = {
    input: [port("x", 1, ["rows", 2]), port("raw", 1, [2])],
    output: [port("y", 1, ["rest", 2])],
    initializer: [
      { name: "raw", dataType: 1, dims: [2], rawData: bytesOf(Float32Array.of(2, 3)) },
      { name: "listed", dataType: 1, dims: [2], floatData: [0.5, -0.5] },
      { name: "end", dataType: 7, dims: [1], int64Data: ["9223372036854775807"] },
      external("weights.bin"),
    ],
    node: [
      {
        opType: "Constant",
        output: ["start"],
        attribute: [{ name: "value", type: 4, t: { dataType: 6, dims: [1], int32Data: [1] } }],
      },
      { opType: "Constant", output: ["two"], attribute: [{ name: "value_float", type: 1, f: 2 }] },
      { opType: "Mul", input: ["x", "raw"], output: ["a"] },
      { opType: "Add", input: ["a", "listed"], output: ["b"], domain: "ai.onnx" },
      { opType: "Add", input: ["b", "far"], output: ["c"] },
      { opType: "Slice", input: ["c", "start", "end"], output: ["d"] },
      { opType: "Mul", input: ["d", "two"], output: ["y"] },
    ],
    ...changes,
  };
  return ModelProto.encode(ModelProto.fromObject({ irVersion: 8, graph, opsetImport: [{ version: 17 }] })).finish();
}

const FILES = new Map([["weights.bin", bytesOf(Float32Array.of(0, 10, 20))]]);
const read = (bytes, files = FILES) =>
  readGraph(memoryFile("model.onnx", bytes), async (path) => files.has(path) && memoryFile(path, files.get(path)));
const X = { dims: [2, 2], data: Float32Array.of(9, 9, 1, 2) };
const run = async (bytes, files = FILES) => withProgram(await read(bytes, files), {}, (program) => program.run([X])[0]);

async function written(graph, fileBytes = undefined) {
  const files = new Map();
  for await (const [path, bytes] of writeGraph(graph, "model", fileBytes)) files.set(path, bytes);
  return files;
}

test("reads every way of storing a tensor", async () => {
  expect((await read(sample())).inputs).toEqual([{ name: "x", type: "float32", dims: ["rows", 2] }]);
  expect(await run(sample())).toEqual({ dims: [1, 2], data: Float32Array.of(25, 51) });
});

test("writes what another library reads, and what runs the same", async () => {
  const files = await written(await read(sample()));
  const model = ModelProto.decode(files.get("model.onnx"));
  expect(ModelProto.verify(model)).toBeNull();
  expect(model.graph.node.map((node) => node.opType).join()).toBe("Constant,Constant,Mul,Add,Add,Slice,Mul");
  expect(model.graph.node[1].attribute[0]).toMatchObject({ name: "value_float", type: 1, f: 2 });
  expect(model.graph.input[0].type.tensorType.shape.dim[0].dimParam).toBe("rows");
  expect((await run(files.get("model.onnx"), files)).data).toEqual(Float32Array.of(25, 51));
});

test("keeps weight files within their size, splitting a tensor that is larger", async () => {
  const sketch = new Sketch();
  const table = seeded(1).floats([100, 33]);
  const files = await written(
    sketch.finish(sketch.op("Gather", [sketch.store(table), sketch.feed(list(...upTo(100)))])),
    4096,
  );
  expect([...files.keys()]).toEqual(["model-1.bin", "model-2.bin", "model-3.bin", "model.onnx"]);
  for (const bytes of files.values()) expect(bytes.length).toBeLessThanOrEqual(4096);
  expect(
    await withProgram(await read(files.get("model.onnx"), files), {}, (program) => program.run(sketch.feeds)),
  ).toEqual([table]);
});

test("steps over weights without reading them", async () => {
  const bytes = sample({ initializer: [{ name: "big", dataType: 1, dims: [1e6], rawData: new Uint8Array(4e6) }] });
  const file = memoryFile("model.onnx", bytes);
  let bytesRead = 0;
  await readGraph(
    { ...file, read: (offset, length) => ((bytesRead += length), file.read(offset, length)) },
    async () => undefined,
  );
  expect(bytesRead).toBeLessThan(1e6);
});

const only = (tensor) =>
  sample({
    initializer: [tensor],
    node: [{ opType: "Add", input: ["x", tensor.name], output: ["y"] }],
    input: [port("x", 1, [2, 2])],
  });

test.each([
  ["an empty file", new Uint8Array(), /model\.onnx.*empty/],
  ["a web page", text("<!DOCTYPE html><title>404</title>"), /model\.onnx.*HTML/],
  ["a Git LFS pointer", text("version https://git-lfs.github.com/spec/v1\noid sha256:0"), /model\.onnx.*Git LFS/],
  ["JSON", text('{"error": "not found"}'), /model\.onnx.*not an ONNX file/],
  ["a cut file", sample().subarray(0, 200), /model\.onnx.*truncated/],
  [
    "a tensor with too few bytes",
    only({ name: "w", dataType: 1, dims: [2 ** 40], rawData: new Uint8Array(8) }),
    /"w" has 8 bytes/,
  ],
  ["a negative size", only({ name: "w", dataType: 1, dims: [-1, -2], rawData: new Uint8Array(8) }), /impossible shape/],
  ["half floats", only({ name: "w", dataType: 10, dims: [2], rawData: new Uint8Array(4) }), /float16/],
  ["a missing weights file", only(external("absent.bin")), /"absent\.bin" is missing/],
  ["weights above the folder", only(external("../weights.bin")), /outside its folder/],
  ["weights at an absolute path", only(external("/weights.bin")), /outside its folder/],
  [
    "another domain",
    sample({ node: [{ opType: "Gelu", domain: "com.microsoft", input: ["x"], output: ["y"] }] }),
    /com\.microsoft\.Gelu/,
  ],
])("refuses %s", async (_, bytes, message) => {
  const error = await run(bytes).catch((failure) => failure);
  expect(error).toBeInstanceOf(SpanwiseError);
  expect(error.message).toMatch(message);
});

test("refuses a file that is cut anywhere", async () => {
  const bytes = sample();
  for (const length of upTo(bytes.length))
    await expect(read(bytes.subarray(0, length))).rejects.toBeInstanceOf(SpanwiseError);
});

test("damaged files load and run, or give a SpanwiseError, in little memory", async () => {
  const sketch = new Sketch();
  const layer = await written(sketch.finish(writeLayer(sketch, seeded(1), 8)));
  const subjects = [
    { bytes: sample(), files: FILES, input: X },
    { bytes: layer.get("model.onnx"), files: layer, input: seeded(1).floats([1, 3, 8]) },
  ];
  const outcomes = { ran: 0, refused: 0 };
  for (const seed of upTo(2000)) {
    const random = seeded(seed);
    const { bytes, files, input } = random.pick(subjects);
    const damaged = Uint8Array.from(bytes);
    for (const _ of upTo(random.int(1, 3))) {
      const at = random.int(0, damaged.length - 1);
      damaged[at] = random.pick([0, 255, 127, damaged[at] + 1, damaged[at] - 1, random.int(0, 255)]);
    }
    try {
      await withProgram(await read(damaged, files), {}, (program, { heap }) => {
        program.run([input]);
        expect(heap.bytes.length).toBeLessThan(64 * 2 ** 20);
      });
      outcomes.ran++;
    } catch (error) {
      if (!(error instanceof SpanwiseError)) throw new Error(`seed ${seed}`, { cause: error });
      outcomes.refused++;
    }
  }
  expect(Math.min(outcomes.ran, outcomes.refused)).toBeGreaterThan(100);
});
