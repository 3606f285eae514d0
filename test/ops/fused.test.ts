import { platform } from "#platform";
import { describe, expect, test } from "vitest";
import { Device } from "../../src/backend/device.ts";
import { writeAttention, writeGelu } from "../support/layers.ts";
import { at, expectClose, gelu, layerNorm, seeded, Sketch, softmax, sum, tabulate, upTo } from "../support/tensors.ts";

const VARIANTS = [false, true].flatMap((hasThreads) =>
  [...new Set([false, platform.hasRelaxedSimd])].map((hasRelaxedSimd) => ({ hasThreads, hasRelaxedSimd })),
);

const product = (x, weight, columns, bias = () => 0) =>
  tabulate([x.dims[0], columns], (i, j) => bias(j) + sum(x.dims[1], (k) => x.data[i * x.dims[1] + k] * weight(k, j)));

function eightBit(sketch, random, dims, axis, draw = () => random.int(-128, 127)) {
  const [values, scales] = [tabulate(dims, draw, Int8Array), random.floats([dims[axis]], 0.001, 0.01)];
  return {
    name: sketch.op("DequantizeLinear", [sketch.store(values), sketch.store(scales)], { axis }),
    at: (i, j) => values.data[i * dims[1] + j] * scales.data[axis ? j : i],
  };
}

// Each case writes a pattern into the sketch, and gives its output, the reference, and what it should become.
const CASES = {
  "linear, with bias and GELU"(sketch, random) {
    const [rows, depth, columns] = random.dims(3, 37);
    const [isTransposed, hasGelu] = [random.int(0, 1), random.int(0, 1)];
    const [x, weights, bias] = [[rows, depth], isTransposed ? [columns, depth] : [depth, columns], [columns]].map(
      (dims) => random.floats(dims),
    );
    const matrix = isTransposed ? sketch.op("Transpose", [sketch.store(weights)]) : sketch.store(weights);
    const linear = sketch.op("Add", [sketch.store(bias), sketch.op("MatMul", [sketch.feed(x), matrix])]);
    const wants = product(
      x,
      (k, j) => (isTransposed ? at(weights, j, k) : at(weights, k, j)),
      columns,
      (j) => bias.data[j],
    );
    if (hasGelu) wants.data = wants.data.map(gelu);
    return { output: hasGelu ? writeGelu(sketch, linear) : linear, wants, becomes: "Linear" };
  },
  "8-bit linear, by both methods"(sketch, random) {
    const [rows, depth, columns] = [random.pick([random.int(1, 20), random.int(56, 90)]), ...random.dims(2, 45)];
    const [x, bias] = [random.floats([rows, depth]), random.floats([columns])];
    x.data.fill(0, 0, random.pick([0, depth]));
    const weights = eightBit(sketch, random, [depth, columns], 1);
    const output = sketch.op("Add", [sketch.op("MatMul", [sketch.feed(x), weights.name]), sketch.store(bias)]);
    // An activation is off by at most 1 / 32766, and a weight is at most 1.28.
    return {
      output,
      wants: product(x, weights.at, columns, (j) => bias.data[j]),
      becomes: "Linear",
      tolerance: 4e-5 * depth,
    };
  },
  "8-bit linear, where 32-bit sums come closest to overflowing"(sketch, random) {
    const x = tabulate([random.pick([1, 57]), 3072], () => 1);
    const weights = eightBit(sketch, random, [3072, 1], 1, () => -128);
    const wants = tabulate([x.dims[0], 1], () => 3072 * weights.at(0, 0));
    // Activations are then about 5,400, so within 1e-4 of exact, and the sum is at most 3,932.
    return {
      output: sketch.op("MatMul", [sketch.feed(x), weights.name]),
      wants,
      becomes: "Linear",
      tolerance: 0.4,
      seeds: 4,
    };
  },
  "product with a run-time matrix"(sketch, random) {
    const [rows, depth, columns] = random.dims(3, 21);
    const [x, matrix] = [random.floats([rows, depth]), random.floats([columns, depth])];
    const output = sketch.op("MatMul", [sketch.feed(x), sketch.op("Transpose", [sketch.feed(matrix)])]);
    return { output, wants: product(x, (k, j) => at(matrix, j, k), columns), becomes: "Product" };
  },
  GELU(sketch, random) {
    const x = random.floats([random.int(1, 99)], -12, 12);
    return {
      output: writeGelu(sketch, sketch.feed(x)),
      wants: { ...x, data: x.data.map(gelu) },
      becomes: "Gelu",
      tolerance: 2e-6,
    };
  },
  attention(sketch, random) {
    const [batch, length, heads, size] = [random.int(1, 2), random.int(1, 14), random.int(1, 3), random.int(1, 11)];
    const width = heads * size;
    const x = random.floats([batch, length, 3 * width], -2, 2);
    const maskDims = random.pick([undefined, [batch, 1, 1, length], [length, length]]);
    const mask =
      maskDims &&
      tabulate(maskDims, (...position) => (position.at(-1) > 0 && random.next() < 0.3 ? -3.4e38 : random.next()));
    const parts = sketch.ops("Split", [sketch.feed(x)], 3, { axis: 2 });
    const output = writeAttention(sketch, parts, heads, size, {
      mask: mask && sketch.feed(mask),
      scaleFirst: random.next() < 0.5,
    });
    const wants = tabulate([batch, length, width], (item, query, column) => {
      const start = column - (column % size);
      const score = (key) =>
        sum(size, (k) => at(x, item, query, start + k) * at(x, item, key, width + start + k)) / Math.sqrt(size);
      const weights = softmax(upTo(length).map((key) => score(key) + (mask ? at(mask, item, 0, query, key) : 0)));
      return sum(length, (key) => weights[key] * at(x, item, key, 2 * width + column));
    });
    return { output, wants, becomes: "Attention" };
  },
  "residual and layer norm, as one operator or spelled out"(sketch, random) {
    const dims = [random.int(1, 19), random.int(1, 37)];
    const [x, skip, gain, bias] = [dims, dims, [dims[1]], [dims[1]]].map((shape) => random.floats(shape));
    const total = sketch.op("Add", [sketch.feed(x), sketch.feed(skip)]);
    const mean = (of) => sketch.op("ReduceMean", [of], { axes: [-1] });
    const centred = sketch.op("Sub", [total, mean(total)]);
    const deviation = sketch.op("Sqrt", [
      sketch.op("Add", [mean(sketch.op("Pow", [centred, sketch.float(2)])), sketch.float(0.01)]),
    ]);
    const output = random.pick([
      sketch.op("LayerNormalization", [total, sketch.store(gain), sketch.store(bias)], { epsilon: { float: 0.01 } }),
      sketch.op("Add", [
        sketch.op("Mul", [sketch.op("Div", [centred, deviation]), sketch.store(gain)]),
        sketch.store(bias),
      ]),
    ]);
    return {
      output,
      wants: layerNorm(
        tabulate(dims, (i, j) => at(x, i, j) + at(skip, i, j)),
        gain,
        bias,
        0.01,
      ),
      becomes: "Norm",
    };
  },
  maxout(sketch, random) {
    const x = random.floats([...random.dims(2), random.int(1, 5)]);
    const wants = tabulate(x.dims.slice(0, 2), (i, j) =>
      Math.max(...upTo(x.dims[2]).map((piece) => at(x, i, j, piece))),
    );
    return { output: sketch.op("ReduceMax", [sketch.feed(x)], { axes: [2], keepdims: 0 }), wants, becomes: "Maxout" };
  },
  "transition step"(sketch, random) {
    const [slots, actions, pieces] = [random.pick([3, 6]), random.int(1, 21), random.int(1, 3)];
    const [table, context, bias] = [
      random.floats([5, slots, actions, pieces]),
      random.ints([slots], -1, 3),
      random.floats([actions, pieces]),
    ];
    const rows = sketch.op("Gather", [sketch.feed(table), sketch.op("Add", [sketch.feed(context), sketch.int(1)])]);
    const terms = upTo(slots).map((slot) =>
      sketch.op("Gather", [sketch.op("Gather", [rows, sketch.int(slot)]), sketch.int(slot)]),
    );
    const total = [...terms, sketch.store(bias)].reduce((a, b) => sketch.op("Add", [a, b]));
    const score = (action, piece) =>
      at(bias, action, piece) + sum(slots, (slot) => at(table, context.data[slot] + 1, slot, action, piece));
    const wants = tabulate([actions], (action) => Math.max(...upTo(pieces).map((piece) => score(action, piece))));
    return { output: sketch.op("ReduceMax", [total], { axes: [-1], keepdims: 0 }), wants, becomes: "TransitionStep" };
  },
  "8-bit embedding"(sketch, random) {
    const [rows, width] = random.dims(2, 23);
    const [table, ids] = [eightBit(sketch, random, [rows, width], 0), random.ints([2, 5], 0, rows - 1)];
    const wants = tabulate([2, 5, width], (i, j, column) => table.at(at(ids, i, j), column));
    return { output: sketch.op("Gather", [table.name, sketch.feed(ids)]), wants, becomes: "Embedding" };
  },
  "span pooling"(sketch, random) {
    const [spans, width] = random.dims(2, 19);
    const first = random.ints([spans], 0, 5);
    const last = tabulate([spans], (span) => first.data[span] + random.int(0, 3), Int32Array);
    const tables = upTo(5).map(() => random.floats([9, width]));
    const [from, to] = [sketch.feed(first), sketch.feed(last)];
    const extent = sketch.op("Sub", [to, from]);
    const [start, end, total, before, size] = [from, to, to, from, extent].map((index, table) =>
      sketch.op("Gather", [sketch.feed(tables[table]), index]),
    );
    const words = sketch.op("Unsqueeze", [
      sketch.op("Cast", [sketch.op("Add", [extent, sketch.int(1)])], { to: 1 }),
      sketch.ints([1]),
    ]);
    const mean = sketch.op("Div", [sketch.op("Sub", [total, before]), words]);
    const wants = tabulate([spans, width], (span, column) => {
      const [i, j] = [first.data[span], last.data[span]];
      const [a, b, c, d, e] = [i, j, j, i, j - i].map((row, table) => at(tables[table], row, column));
      return gelu(a + b + (c - d) / (j - i + 1) + e);
    });
    return {
      output: writeGelu(
        sketch,
        [start, end, mean, size].reduce((a, b) => sketch.op("Add", [a, b])),
      ),
      wants,
      becomes: "SpanPool",
    };
  },
};

describe.each(VARIANTS)("kernels with %j", async (variant) => {
  const device = await Device.start({ ...platform, ...variant });

  test.each(Object.keys(CASES))("%s fuses into one kernel, and equals the reference as tfjs does", async (name) => {
    for (let seed = 0, seeds = 16; seed < seeds; seed++) {
      const sketch = new Sketch();
      const { output, wants, becomes, tolerance = 2e-5, ...rest } = CASES[name](sketch, seeded(seed));
      seeds = rest.seeds ?? seeds;
      const fused = await sketch.run(output, { device });
      expect(fused.ran).toEqual([becomes]);
      expectClose(fused.output, wants, tolerance);
      expectClose((await sketch.run([], { device, fusions: false })).output, wants, tolerance);
    }
  });
});

describe("look-alikes are left alone", () => {
  const random = seeded(1);
  const expectSameUnfused = async (sketch, outputs, absent) => {
    const fused = await sketch.run(outputs);
    const plain = await sketch.run([], { fusions: false });
    expect(fused.ran).not.toContain(absent);
    fused.outputs.forEach((output, index) => expectClose(output, plain.outputs[index], 1e-5));
  };

  test("a GELU with another constant", async () => {
    const sketch = new Sketch();
    const x = sketch.feed(random.floats([70]));
    const gate = sketch.op("Add", [sketch.op("Erf", [sketch.op("Div", [x, sketch.float(1.41)])]), sketch.float(1)]);
    await expectSameUnfused(sketch, sketch.op("Mul", [sketch.op("Mul", [x, gate]), sketch.float(0.5)]), "Gelu");
  });

  test("attention with a bias for each head", async () => {
    const sketch = new Sketch();
    const x = sketch.feed(random.floats([1, 5, 6]));
    const mask = sketch.store(random.floats([2, 5, 5]));
    await expectSameUnfused(sketch, writeAttention(sketch, [x, x, x], 2, 3, { mask }), "Attention");
  });

  test("a product that is also read without its bias", async () => {
    const sketch = new Sketch();
    const plain = sketch.op("MatMul", [sketch.feed(random.floats([3, 5])), sketch.store(random.floats([5, 7]))]);
    await expectSameUnfused(sketch, [plain, sketch.op("Add", [plain, sketch.store(random.floats([7]))])], "MatMul");
  });
});
