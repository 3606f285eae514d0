import { describe, expect, test } from "vitest";
import { readGraph } from "../../src/onnx/read.ts";
import { quantize } from "../../src/runtime/quantize.ts";
import { openFolder } from "../../src/store/index.ts";
import { writeLayer } from "../support/layers.ts";
import { checkpoint, lacks } from "../support/needs.ts";
import { expectClose, finish, list, seeded, Sketch, tabulate, withProgram } from "../support/tensors.ts";

const WIDTH = 64;
function layer() {
  const sketch = new Sketch();
  return sketch.finish(writeLayer(sketch, seeded(1), WIDTH));
}
const items = [70, 1, 13, 5, 130].map((length) => [seeded(length).floats([1, length, WIDTH])]);

test.each([
  ["float", layer()],
  ["8-bit", quantize(layer())],
])("with %s weights, a result is the same bit for bit alone and in any batch", (_, graph) =>
  withProgram(graph, {}, (program) => {
    const alone = items.map((inputs) => program.run(inputs));
    expect(finish(program.runBatch(items))).toEqual(alone);
    expect(finish(program.runBatch(items.toReversed())).reverse()).toEqual(alone);
  }),
);

test("a batch takes one call of each kernel", () => {
  const profile = new Map();
  return withProgram(layer(), { profile }, (program) => {
    finish(program.runBatch(items));
    expect(Object.fromEntries([...profile].map(([op, { calls }]) => [op, calls]))).toEqual({
      Linear: 4,
      Attention: 1,
      Norm: 2,
    });
  });
});

test("8-bit weights take a quarter of the room, and stay close to the floats", async () => {
  const size = (graph) => [...graph.weights.values()].reduce((total, weight) => total + weight.bytes.size, 0);
  expect(size(quantize(layer())) / size(layer())).toBeLessThan(0.28);
  const run = (graph, fusions) => withProgram(graph, { fusions }, (program) => program.run(items[0])[0]);
  const fast = await run(quantize(layer()), true);
  expectClose(fast, await run(layer(), true), 0.03);
  expectClose(fast, await run(quantize(layer()), false), 5e-4);
});

test("8-bit rounding finds transposed matrices and large tables", async () => {
  const random = seeded(2);
  const sketch = new Sketch();
  const table = { dims: [16400, 64], data: Float32Array.from({ length: 16400 * 64 }, () => random.next() - 0.5) };
  const rows = sketch.op("Gather", [sketch.store(table), sketch.feed(list(0, 16399, 9000))]);
  const turned = sketch.op("MatMul", [
    rows,
    sketch.op("Transpose", [sketch.store(random.floats([70, 64], -0.1, 0.1))]),
  ]);
  const graph = sketch.finish(
    sketch.op("Gemm", [turned, sketch.store(random.floats([65, 70], -0.1, 0.1))], { transB: 1 }),
  );
  const fast = quantize(graph);
  expect([...fast.weights.values()].filter((weight) => weight.type === "int8")).toHaveLength(3);
  const run = (source) => withProgram(source, {}, (program) => program.run(sketch.feeds)[0]);
  expectClose(await run(fast), await run(graph), 3e-3);
});

test("constants are folded, and work on shapes never runs", async () => {
  const sketch = new Sketch();
  const x = sketch.feed(
    tabulate([4, 100], () => 1),
    ["rows", 100],
  );
  const offset = sketch.op("Sqrt", [sketch.store(tabulate([100], () => 9))]);
  const rows = sketch.op("Gather", [sketch.op("Shape", [x]), sketch.ints([0])]);
  const shape = sketch.op("Concat", [sketch.op("Mul", [rows, sketch.int(2)]), sketch.ints([-1])], { axis: 0 });
  const { output, ran } = await sketch.run(sketch.op("Reshape", [sketch.op("Add", [x, offset]), shape]));
  expect(output).toEqual(tabulate([8, 50], () => 4));
  expect(ran).toEqual(["Add"]);
});

test("a constant that is reshaped by the input is right for every item of a batch", () => {
  const sketch = new Sketch();
  const x = sketch.input("x", "float32", [1, 80]);
  const ramp = sketch.op("Reshape", [sketch.store(tabulate([80], (index) => index)), sketch.op("Shape", [x])]);
  const graph = sketch.finish(sketch.op("MatMul", [ramp, sketch.store(tabulate([80, 1], () => 1))]));
  return withProgram(graph, {}, (program) => {
    const zeros = [tabulate([1, 80], () => 0)];
    expect(finish(program.runBatch([zeros, zeros])).map(([output]) => output.data[0])).toEqual([3160, 3160]);
  });
});

test("memory is reused: across runs, abandoned runs and programs", async () => {
  const round = () =>
    withProgram(layer(), {}, (program, { heap }) => {
      for (let run = 0; run < 5; run++) {
        finish(program.runBatch(items));
        const abandoned = program.runBatch(items);
        abandoned.next();
        abandoned.return([]);
      }
      program.bind([[1, 99, WIDTH]]).run();
      return heap.bytes.length;
    });
  const first = await round();
  for (let again = 0; again < 30; again++) expect(await round()).toBe(first);
});

test("a run that is paused when its program is disposed of goes no further", () =>
  withProgram(layer(), {}, (program) => {
    const running = program.runBatch(items);
    running.next();
    program.dispose();
    expect(() => running.next()).toThrow(expect.objectContaining({ code: "DISPOSED" }));
  }));

test.each([
  ["an unknown operator", (graph) => (graph.nodes[0].op = "LSTM"), /not supported: LSTM/],
  ["an operator that only fusions may write", (graph) => (graph.nodes[0].op = "Linear"), /not supported: Linear/],
  ["an operator named like a property", (graph) => (graph.nodes[0].op = "constructor"), /not supported: constructor/],
  ["an old opset", (graph) => (graph.opset = 9), /opset 9/],
  ["a new opset", (graph) => (graph.opset = 99), /opset 99/],
  ["nodes out of order", (graph) => graph.nodes.reverse(), /read before anything computes it/],
])("%s is refused at load, by name", async (_, damage, message) => {
  const graph = layer();
  damage(graph);
  await expect(withProgram(graph, {}, () => {})).rejects.toThrow(message);
});

describe.skipIf(lacks("fusions on an independent export", checkpoint("export")))("the independent export", () => {
  async function callsOf(name, inputs) {
    const folder = await openFolder(checkpoint("export"));
    const profile = new Map();
    await withProgram(await readGraph(await folder.open(name), folder.open), { profile }, (program) =>
      program.run(inputs),
    );
    return Object.fromEntries([...profile].map(([op, { calls }]) => [op, calls]));
  }

  test("has its encoder fused", async () => {
    const calls = await callsOf("encoder.onnx", [{ dims: [1, 3], data: Int32Array.of(0, 100, 2) }]);
    expect(calls).toMatchObject({ Linear: 48, Attention: 12, Norm: 25 });
    for (const op of ["MatMul", "Softmax", "Erf", "Transpose", "Slice"]) expect(calls).not.toHaveProperty(op);
  });

  test("has its transition step fused", async () => {
    expect(await callsOf("transition.onnx", [seeded(1).floats([2, 3, 74, 2]), list(0, -1, -1)])).toEqual({
      TransitionStep: 1,
      Add: 1,
    });
  });
});
