// Float arithmetic goes to tfjs. Integers and booleans, which only describe shapes and masks, stay in JavaScript.

import type { Backend } from "../backend/device.ts";
import type { BinaryKernel, UnaryKernel } from "../backend/tfjs.ts";
import { elementCount, typeOfCode } from "../onnx/graph.ts";
import { broadcastDims, broadcastStrides, eachOffset } from "./layout.ts";
import type { Dims, ElementType, Layout, NodeReader, Operator, Plan } from "./operator.ts";

type Formula = (a: number, b: number, c: number) => number;

/** int64 is held as int32. Its extremes mean "to the end", so they saturate. */
export const saturate = (value: number): number => Math.max(-(2 ** 31), Math.min(2 ** 31 - 1, value));

function inJavaScript(
  node: NodeReader,
  inputs: readonly Layout[],
  backend: Backend,
  type: ElementType,
  formula: Formula,
): Plan {
  const dims = broadcastDims(node, ...inputs.map((input) => input.dims));
  const strides = inputs.map((input) => broadcastStrides(input.dims, dims));
  const { heap } = backend;
  return {
    outputs: [{ type, dims }],
    run(addresses, [address]) {
      const [a, b, c] = inputs.map((input, at) => heap.view(input.type, addresses[at], elementCount(input.dims)));
      const out = heap.view(type, address, elementCount(dims));
      let next = 0;
      eachOffset(dims, strides, (at) => {
        const value = formula(a[at[0]], b?.[at[1]], c?.[at[2]]);
        out[next++] = type === "int32" ? saturate(value) : value;
      });
    },
  };
}

function unary(kernel: UnaryKernel, onIntegers?: Formula): Operator {
  return {
    required: 1,
    plan(node, [x], backend) {
      if (x.type === "int32" && onIntegers) return inJavaScript(node, [x], backend, "int32", onIntegers);
      node.expectFloats(x);
      return {
        outputs: [{ type: "float32", dims: x.dims }],
        run: ([address], [out]) => backend.tfjs.unary(kernel, { address, dims: x.dims }, out),
      };
    },
  };
}

function binary(kernel: BinaryKernel, formula: Formula): Operator {
  return {
    required: 2,
    plan(node, inputs, backend) {
      if (inputs.length > 2) node.unsupported("more than two inputs");
      const [a, b] = inputs;
      if (a.type === "int32" || b.type === "int32") return inJavaScript(node, inputs, backend, a.type, formula);
      const dims = broadcastDims(node, a.dims, b.dims);
      return {
        outputs: [{ type: "float32", dims }],
        run: ([left, right], [out]) =>
          backend.tfjs.binary(
            kernel,
            { address: left, dims: a.dims },
            { address: right, dims: b.dims },
            { address: out, dims },
          ),
      };
    },
  };
}

function logical(required: number, test: (a: number, b: number) => boolean): Operator {
  return {
    required,
    plan: (node, inputs, backend) => inJavaScript(node, inputs, backend, "int32", (a, b) => Number(test(a, b))),
  };
}

const Cast: Operator = {
  required: 1,
  plan(node, [x], backend) {
    const to = typeOfCode(node.int("to"));
    if (to === "float32") return inJavaScript(node, [x], backend, "float32", (value) => value);
    if (to === "bool") return inJavaScript(node, [x], backend, "int32", (value) => Number(value !== 0));
    if (to !== "int32" && to !== "int64") node.unsupported(`the element type ${to ?? node.int("to")}`);
    return inJavaScript(node, [x], backend, "int32", Math.trunc);
  },
};

const Where: Operator = {
  required: 3,
  plan: (node, inputs, backend) => inJavaScript(node, inputs, backend, inputs[1].type, (test, a, b) => (test ? a : b)),
};

const Clip: Operator = {
  required: 1,
  plan(node, [x, ...bounds], backend) {
    const [lowest, highest] = [-Infinity, Infinity].map((open, at) =>
      bounds[at] ? node.known(bounds[at], "bounds")[0] : open,
    );
    return inJavaScript(node, [x], backend, x.type, (value) => Math.min(Math.max(value, lowest), highest));
  },
};

const DequantizeLinear: Operator = {
  required: 2,
  plan(node, [x, ...factors], backend) {
    if (node.int("block_size", 0) !== 0) node.unsupported("blocks");
    const alongAxis = (dims: Dims): Dims => {
      if (elementCount(dims) === 1) return [];
      return [elementCount(dims), ...x.dims.slice(node.axis(node.int("axis", 1), x.dims.length) + 1).map(() => 1)];
    };
    const inputs = [x, ...factors.map(({ type, dims }) => ({ type, dims: alongAxis(dims) }))];
    return inJavaScript(node, inputs, backend, "float32", (value, scale, zero = 0) => (value - zero) * scale);
  },
};

const Gelu: Operator = {
  required: 1,
  plan(node, [x], backend) {
    node.expectFloats(x);
    if (node.string("approximate", "none") !== "none") node.unsupported("an approximation");
    return {
      outputs: [{ type: "float32", dims: x.dims }],
      run: ([address], [out]) => backend.run("gelu", { x: address, out, count: elementCount(x.dims) }),
    };
  },
};

export const ELEMENTWISE: Record<string, Operator> = {
  Abs: unary("Abs", Math.abs),
  Erf: unary("Erf"),
  Exp: unary("Exp"),
  Log: unary("Log"),
  Neg: unary("Neg", (a) => -a),
  Reciprocal: unary("Reciprocal"),
  Relu: unary("Relu", (a) => Math.max(a, 0)),
  Sigmoid: unary("Sigmoid"),
  Sqrt: unary("Sqrt"),
  Tanh: unary("Tanh"),
  Add: binary("Add", (a, b) => a + b),
  Sub: binary("Sub", (a, b) => a - b),
  Mul: binary("Multiply", (a, b) => a * b),
  Div: binary("RealDiv", (a, b) => a / b),
  Pow: binary("Pow", (a, b) => a ** b),
  Max: binary("Maximum", (a, b) => Math.max(a, b)),
  Min: binary("Minimum", (a, b) => Math.min(a, b)),
  Equal: logical(2, (a, b) => a === b),
  Greater: logical(2, (a, b) => a > b),
  GreaterOrEqual: logical(2, (a, b) => a >= b),
  Less: logical(2, (a, b) => a < b),
  LessOrEqual: logical(2, (a, b) => a <= b),
  And: logical(2, (a, b) => a !== 0 && b !== 0),
  Or: logical(2, (a, b) => a !== 0 || b !== 0),
  Not: logical(1, (a) => a === 0),
  IsNaN: logical(1, Number.isNaN),
  Cast,
  Clip,
  Where,
  DequantizeLinear,
  Gelu,
};
