import { expect, test } from "vitest";
import { ONNX_OPERATORS } from "../../src/ops/index.ts";
import { at, count, erf, expectClose, gelu, layerNorm, list, scalar, seeded, Sketch } from "../support/tensors.ts";
import { softmax, sum, tabulate, upTo } from "../support/tensors.ts";

// A case draws `feeds` (run-time inputs), `stored` (weights after them) and attributes, and says what it `wants`.

const unary =
  (formula, lowest = -4) =>
  (random) => {
    const x = random.floats(random.dims(), lowest, 4);
    return { feeds: [x], wants: tabulate(x.dims, (...position) => formula(at(x, ...position))) };
  };

/** Two or three shapes that broadcast to `dims`. */
function broadcasting(random, inputs = 2) {
  const dims = random.dims();
  const smaller = () => dims.slice(random.int(0, dims.length)).map((size) => random.pick([1, size]));
  const shapes = [dims, ...upTo(inputs - 1).map(smaller)];
  return { dims, shapes: random.next() < 0.5 ? shapes : shapes.reverse() };
}

const arithmetic =
  (formula, lowest = -3) =>
  (random) => {
    const { dims, shapes } = broadcasting(random);
    const Kind = random.pick([Float32Array, Int32Array]);
    const feeds = shapes.map((shape) =>
      Kind === Int32Array ? random.ints(shape, Math.ceil(lowest), 3) : random.floats(shape, lowest, 3),
    );
    return { feeds, wants: tabulate(dims, (...position) => formula(...feeds.map((x) => at(x, ...position))), Kind) };
  };

const logical =
  (holds, highest = 2) =>
  (random) => {
    const { dims, shapes } = broadcasting(random, holds.length);
    const feeds = shapes.map((shape) => random.ints(shape, 0, highest));
    return {
      feeds,
      wants: tabulate(dims, (...position) => +holds(...feeds.map((x) => at(x, ...position))), Int32Array),
    };
  };

const reduction = (reduce) => (random) => {
  const x = random.floats(random.dims());
  const axes = upTo(x.dims.length).filter((axis) => axis === x.dims.length >> 1 || random.next() < 0.4);
  const keepdims = random.int(0, 1);
  const kept = tabulate(
    x.dims.map((size, axis) => (axes.includes(axis) ? 1 : size)),
    (...position) => {
      const block = x.dims.map((size, axis) => (axes.includes(axis) ? size : 1));
      return reduce([
        ...tabulate(block, (...step) => at(x, ...position.map((index, axis) => index + step[axis]))).data,
      ]);
    },
  );
  const dims = keepdims ? kept.dims : x.dims.filter((_, axis) => !axes.includes(axis));
  const negative = axes.map((axis) => axis - x.dims.length);
  const how = random.pick([
    { attributes: { axes, keepdims } },
    { attributes: { keepdims }, stored: [list(...negative)] },
  ]);
  return { feeds: [x], ...how, wants: { dims, data: kept.data } };
};

const total = (values) => sum(values.length, (index) => values[index]);
const reshaped = (x, dims, rest) => ({ feeds: [x], wants: { dims, data: x.data }, ...rest });

function withAxis(random) {
  const x = random.floats(random.dims());
  const axis = random.int(0, x.dims.length - 1);
  return { x, axis, spelled: random.pick([axis, axis - x.dims.length]) };
}

const CASES = {
  Abs: unary(Math.abs),
  Erf: unary(erf),
  Exp: unary(Math.exp),
  Gelu: unary(gelu),
  Log: unary(Math.log, 0.1),
  Neg: unary((x) => -x),
  Reciprocal: unary((x) => 1 / x, 0.1),
  Relu: unary((x) => Math.max(x, 0)),
  Sigmoid: unary((x) => 1 / (1 + Math.exp(-x))),
  Sqrt: unary(Math.sqrt, 0),
  Tanh: unary(Math.tanh),
  Identity: unary((x) => x),
  Add: arithmetic((a, b) => a + b),
  Sub: arithmetic((a, b) => a - b),
  Mul: arithmetic((a, b) => a * b),
  Div: arithmetic((a, b) => a / b, 0.5),
  Pow: arithmetic((a, b) => a ** b, 0.5),
  Max: arithmetic(Math.max),
  Min: arithmetic(Math.min),
  Equal: logical((a, b) => a === b),
  Greater: logical((a, b) => a > b),
  GreaterOrEqual: logical((a, b) => a >= b),
  Less: logical((a, b) => a < b),
  LessOrEqual: logical((a, b) => a <= b),
  And: logical((a, b) => a + b === 2, 1),
  Or: logical((a, b) => a + b > 0, 1),
  Not: logical((a) => a === 0, 1),
  ReduceMax: reduction((values) => Math.max(...values)),
  ReduceSum: reduction(total),
  ReduceMean: reduction((values) => total(values) / values.length),
  Cast(random) {
    const [to, from, formula, Kind] = random.pick([
      [7, random.floats([9, 9], -5, 5), Math.trunc, Int32Array],
      [9, random.ints([9, 9], -1, 2), (x) => +(x !== 0), Int32Array],
      [1, random.ints([9, 9], -5, 5), (x) => x, Float32Array],
    ]);
    return { feeds: [from], attributes: { to }, wants: { dims: from.dims, data: Kind.from(from.data, formula) } };
  },
  Where(random) {
    const { dims, shapes } = broadcasting(random, 3);
    const feeds = [random.ints(shapes[0], 0, 1), random.floats(shapes[1]), random.floats(shapes[2])];
    return { feeds, wants: tabulate(dims, (...position) => at(feeds[at(feeds[0], ...position) ? 1 : 2], ...position)) };
  },
  DequantizeLinear(random) {
    const { x, axis, spelled } = withAxis(random);
    const values = tabulate(x.dims, () => random.int(-128, 127), Int8Array);
    const [scale, zero] = [
      random.floats([x.dims[axis]], 0, 0.01),
      tabulate([x.dims[axis]], () => random.int(-9, 9), Int8Array),
    ];
    const wants = tabulate(
      x.dims,
      (...position) => (at(values, ...position) - zero.data[position[axis]]) * scale.data[position[axis]],
    );
    return { stored: [values, scale, zero], attributes: { axis: spelled }, wants };
  },
  Reshape(random) {
    const x = random.floats(random.dims(3));
    return reshaped(x, [x.dims[0], 1, x.dims[1] * x.dims[2]], { stored: [list(0, 1, -1)] });
  },
  Flatten(random) {
    const { x, axis, spelled } = withAxis(random);
    return reshaped(x, [count(x.dims.slice(0, axis)), count(x.dims.slice(axis))], { attributes: { axis: spelled } });
  },
  Squeeze(random) {
    const [a, b] = [random.int(2, 9), random.int(2, 9)];
    const x = random.floats([1, a, 1, b]);
    return random.pick([reshaped(x, [a, b], {}), reshaped(x, [1, a, b], { stored: [list(-2)] })]);
  },
  Unsqueeze(random) {
    const x = random.floats(random.dims(2));
    return reshaped(
      x,
      [x.dims[0], 1, x.dims[1], 1],
      random.pick([{ stored: [list(-1, 1)] }, { attributes: { axes: [1, 3] } }]),
    );
  },
  Shape(random) {
    const x = random.floats(random.dims(4));
    return { feeds: [x], attributes: { start: 1, end: -1 }, wants: list(x.dims[1], x.dims[2]) };
  },
  ConstantOfShape(random) {
    const dims = random.dims();
    return { stored: [list(...dims)], wants: tabulate(dims, () => 0) };
  },
  Range(random) {
    const [start, step, length] = [random.int(-5, 5), random.pick([-3, 1, 2]), random.int(0, 99)];
    const stored = [start, start + step * length, step].map((bound) => scalar(bound, Int32Array));
    return { stored, wants: tabulate([length], (index) => start + step * index, Int32Array) };
  },
  Transpose(random) {
    const x = random.floats(random.dims(random.int(2, 5), 5));
    const perm = upTo(x.dims.length).sort(() => random.next() - 0.5);
    const wants = tabulate(
      perm.map((axis) => x.dims[axis]),
      (...position) => at(x, ...position.map((_, axis) => position[perm.indexOf(axis)])),
    );
    return { feeds: [x], attributes: { perm }, wants };
  },
  Slice(random) {
    const { x, axis, spelled } = withAxis(random);
    const [start, end, step] = [random.int(-3, 2), random.pick([2 ** 31 - 1, -1, 4]), random.int(1, 3)];
    const forward = upTo(x.dims[axis])
      .slice(start, end)
      .filter((_, index) => index % step === 0);
    const [kept, bounds] =
      random.next() < 0.8
        ? [forward, [start, end, spelled, step]]
        : [upTo(x.dims[axis]).reverse(), [-1, -99, spelled, -1]];
    const wants = tabulate(x.dims.with(axis, kept.length), (...position) =>
      at(x, ...position.with(axis, kept[position[axis]])),
    );
    return { feeds: [x], stored: bounds.map((bound) => list(bound)), wants };
  },
  Split(random) {
    const { x: left, axis, spelled } = withAxis(random);
    const size = left.dims[axis];
    const [rest, stored] = random.pick([
      [size, []],
      [3, [list(size, 3)]],
    ]);
    const x = random.floats(left.dims.with(axis, size + rest));
    const part = (from, length) =>
      tabulate(x.dims.with(axis, length), (...position) => at(x, ...position.with(axis, from + position[axis])));
    return { feeds: [x], stored, attributes: { axis: spelled }, wants: [part(0, size), part(size, rest)] };
  },
  Concat(random) {
    const { x, axis, spelled } = withAxis(random);
    const [size, y] = [x.dims[axis], random.floats(x.dims.with(axis, random.int(0, 4)))];
    const wants = tabulate(x.dims.with(axis, size + y.dims[axis]), (...position) =>
      position[axis] < size ? at(x, ...position) : at(y, ...position.with(axis, position[axis] - size)),
    );
    return { feeds: [x, y], attributes: { axis: spelled }, wants };
  },
  Pad(random) {
    const x = random.floats(random.dims(random.int(1, 3)));
    const [before, after] = [0, 1].map(() => x.dims.map(() => random.int(0, 2)));
    const wants = tabulate(
      x.dims.map((size, axis) => before[axis] + size + after[axis]),
      (...position) => {
        const inner = position.map((index, axis) => index - before[axis]);
        return inner.every((index, axis) => index >= 0 && index < x.dims[axis]) ? at(x, ...inner) : 7;
      },
    );
    return { feeds: [x], stored: [list(...before, ...after), scalar(7)], wants };
  },
  Expand(random) {
    const { dims, shapes } = broadcasting(random);
    const x = random.floats(shapes[0]);
    return { feeds: [x], stored: [list(...shapes[1])], wants: tabulate(dims, (...position) => at(x, ...position)) };
  },
  Gather(random) {
    const { x, axis, spelled } = withAxis(random);
    const indices = random.ints(random.dims(random.int(0, 2), 4), -x.dims[axis], x.dims[axis] - 1);
    const rank = indices.dims.length;
    const wants = tabulate(x.dims.toSpliced(axis, 1, ...indices.dims), (...position) => {
      const index = (at(indices, ...position.slice(axis, axis + rank)) + x.dims[axis]) % x.dims[axis];
      return at(x, ...position.toSpliced(axis, rank, index));
    });
    return { feeds: [x, indices], attributes: { axis: spelled }, wants };
  },
  GatherElements(random) {
    const { x, axis, spelled } = withAxis(random);
    const indices = random.ints(
      x.dims.map((size) => random.int(1, size)).with(axis, 5),
      -x.dims[axis],
      x.dims[axis] - 1,
    );
    const wants = tabulate(indices.dims, (...position) =>
      at(x, ...position.with(axis, (at(indices, ...position) + x.dims[axis]) % x.dims[axis])),
    );
    return { feeds: [x, indices], attributes: { axis: spelled }, wants };
  },
  GatherND(random) {
    const [size, width, rows] = random.dims(3);
    const [x, indices] = [random.floats([size, size, width]), random.ints([rows, 2], -size, size - 1)];
    const wants = tabulate([rows, width], (row, column) =>
      at(x, ...[0, 1].map((axis) => (at(indices, row, axis) + size) % size), column),
    );
    return { feeds: [x, indices], wants };
  },
  Tile(random) {
    const x = random.floats(random.dims(random.int(1, 3)));
    const repeats = random.dims(x.dims.length, 3);
    const wants = tabulate(
      x.dims.map((size, axis) => size * repeats[axis]),
      (...position) => at(x, ...position.map((index, axis) => index % x.dims[axis])),
    );
    return { feeds: [x], stored: [list(...repeats)], wants };
  },
  Clip(random) {
    const highest = random.pick([[], [2]]);
    const { feeds, wants } = unary((x) => Math.min(Math.max(x, -1), ...highest))(random);
    return { feeds, stored: [-1, ...highest].map((bound) => scalar(bound)), wants };
  },
  IsNaN(random) {
    const flags = random.ints(random.dims(), 0, 1);
    return { feeds: [tabulate(flags.dims, (...position) => (at(flags, ...position) ? NaN : Infinity))], wants: flags };
  },
  Einsum(random) {
    const equation = random.pick(["wk,fopk->wfop", "wfk,okf->fow", "kw,ko->wo"]);
    const terms = equation.split(/,|->/).map((term) => term.split(""));
    const sizes = Object.fromEntries("wkfop".split("").map((letter) => [letter, random.int(1, 5)]));
    const [left, right, dims] = terms.map((term) => term.map((letter) => sizes[letter]));
    const feeds = [random.floats(left), random.floats(right)];
    const wants = tabulate(dims, (...position) => {
      const factor = (side, k) =>
        at(feeds[side], ...terms[side].map((letter) => position[terms[2].indexOf(letter)] ?? k));
      return sum(sizes.k, (k) => factor(0, k) * factor(1, k));
    });
    return { feeds, attributes: { equation }, wants };
  },
  Softmax(random) {
    const x = random.floats(random.dims(), -200, 200);
    const row = (position) => upTo(x.dims.at(-1)).map((column) => at(x, ...position.with(-1, column)));
    return { feeds: [x], wants: tabulate(x.dims, (...position) => softmax(row(position))[position.at(-1)]) };
  },
  LayerNormalization(random) {
    const x = random.floats([...random.dims(2), random.int(2, 19)]);
    const stored = [0, 1].map(() => random.floats(x.dims.slice(-1)));
    return { feeds: [x], stored, attributes: { epsilon: { float: 0.01 } }, wants: layerNorm(x, ...stored, 0.01) };
  },
  CumSum(random) {
    const { x, axis, spelled } = withAxis(random);
    const wants = tabulate(x.dims, (...position) =>
      sum(position[axis] + 1, (index) => at(x, ...position.with(axis, index))),
    );
    return { feeds: [x], stored: [scalar(spelled, Int32Array)], wants };
  },
  MatMul(random) {
    const [rows, depth, columns] = random.dims(3, 11);
    const [left, right, outer] = random.pick([
      [[], [], []],
      [[3], [], [3]],
      [[], [2], [2]],
      [[2, 1], [3], [2, 3]],
    ]);
    const [a, b] = [random.floats([...left, rows, depth]), random.floats([...right, depth, columns])];
    const wants = tabulate([...outer, rows, columns], (...position) =>
      sum(depth, (k) => at(a, ...position.with(-1, k)) * at(b, ...position.with(-2, k))),
    );
    return { ...random.pick([{ feeds: [a, b] }, { feeds: [a], stored: [b] }]), wants };
  },
  Gemm(random) {
    const [rows, depth, columns] = random.dims(3, 11);
    const [transA, transB] = [random.int(0, 1), random.int(0, 1)];
    const turn = (pair, isTurned) => (isTurned ? pair.toReversed() : pair);
    const [a, b, c] = [turn([rows, depth], transA), turn([depth, columns], transB), [columns]].map((dims) =>
      random.floats(dims),
    );
    const wants = tabulate(
      [rows, columns],
      (i, j) => c.data[j] + sum(depth, (k) => at(a, ...turn([i, k], transA)) * at(b, ...turn([k, j], transB))),
    );
    return { feeds: [a], stored: [b, c], attributes: { transA, transB }, wants };
  },
};

test("every operator has a case", () => {
  expect(Object.keys(CASES).sort()).toEqual([...ONNX_OPERATORS.keys()].sort());
});

test.each(Object.keys(CASES))("%s equals the reference on random shapes, fused or not", async (op) => {
  for (const seed of upTo(24)) {
    const { feeds = [], stored = [], attributes = {}, wants } = CASES[op](seeded(seed));
    const expected = [wants].flat();
    const sketch = new Sketch();
    const inputs = [...feeds.map((x) => sketch.feed(x)), ...stored.map((x) => sketch.store(x))];
    const { outputs } = await sketch.run(sketch.ops(op, inputs, expected.length, attributes), {
      fusions: seed % 2 === 0,
    });
    expected.forEach((tensor, index) => expectClose(outputs[index], tensor, 2e-5));
  }
});

test.each([
  ["Softmax", [[2, 3]], { axis: 0 }, "UNSUPPORTED_OPERATOR", /an axis other than the last/],
  [
    "Gemm",
    [
      [2, 2],
      [2, 2],
    ],
    { alpha: { float: 2 } },
    "UNSUPPORTED_OPERATOR",
    /alpha/,
  ],
  ["Gelu", [[2]], { approximate: "tanh" }, "UNSUPPORTED_OPERATOR", /approximation/],
  [
    "Einsum",
    [
      [2, 2],
      [2, 2],
    ],
    { equation: "ii,ij->j" },
    "UNSUPPORTED_OPERATOR",
    /ii,ij->j/,
  ],
  ["Cast", [[2]], { to: 10 }, "UNSUPPORTED_OPERATOR", /element type 10/],
  ["Reshape", [[4], [2]], {}, "UNSUPPORTED_OPERATOR", /sizes that depend on the data/],
  ["Add", [[2], [3]], {}, "INVALID_MODEL", /cannot broadcast \[2\] with \[3\]/],
  ["Add", [[2]], {}, "INVALID_MODEL", /lacks an input/],
  [
    "MatMul",
    [
      [2, 3],
      [4, 2],
    ],
    {},
    "INVALID_MODEL",
    /cannot multiply/,
  ],
  ["Transpose", [[2, 3]], { perm: [0, 0] }, "INVALID_MODEL", /order/],
  [
    "Concat",
    [
      [2, 3],
      [2, 4],
    ],
    { axis: 0 },
    "INVALID_MODEL",
    /do not fit/,
  ],
  ["ReduceMax", [[2, 3]], { axes: [2] }, "INVALID_MODEL", /axis 2 for rank 2/],
])("%s of %j with %j is refused at load", async (op, shapes, attributes, code, message) => {
  const sketch = new Sketch();
  const output = sketch.op(
    op,
    shapes.map((dims) => sketch.feed(seeded(1).floats(dims))),
    attributes,
  );
  await expect(sketch.run(output)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test("an index outside its table is an error, not a read of other memory", async () => {
  const sketch = new Sketch();
  const output = sketch.op("Gather", [sketch.store(seeded(1).floats([5, 3])), sketch.feed(list(1, 5))]);
  await expect(sketch.run(output)).rejects.toThrow(/index 5, outside -5\.\.4/);
});
