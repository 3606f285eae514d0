import type { Backend } from "../backend/device.ts";
import type { Address } from "../backend/heap.ts";
import type { Operand } from "../backend/tfjs.ts";
import { elementCount } from "../onnx/graph.ts";
import { broadcastDims, broadcastStrides, eachOffset, sameDims } from "./layout.ts";
import type { Dims, NodeReader, Operator } from "./operator.ts";

function checkDepth(node: NodeReader, a: Dims, b: Dims): void {
  if (a.at(-1) !== b.at(-2)) node.invalid(`cannot multiply [${a}] by [${b}]`);
  if (a.at(-1) === 0) node.unsupported("an empty axis");
}

const MatMul: Operator = {
  required: 2,
  plan(node, [a, b], { tfjs }) {
    node.expectFloats(a, b);
    // A vector is a row on the left and a column on the right, and that axis is dropped from the result.
    const left = a.dims.length === 1 ? [1, ...a.dims] : a.dims;
    const right = b.dims.length === 1 ? [...b.dims, 1] : b.dims;
    if (left.length === 0 || right.length === 0) node.invalid("has a scalar input");
    checkDepth(node, left, right);
    const [depth, columns] = right.slice(-2);
    const outer = broadcastDims(node, left.slice(0, -2), right.slice(0, -2));
    const dims = [...outer, ...a.dims.slice(-2, -1), ...(b.dims.length > 1 ? [columns] : [])];
    // Against one matrix, all the leading axes are rows.
    const isSingle = right.length === 2;
    const rows = elementCount(left.slice(isSingle ? 0 : -2, -1));
    const batch = isSingle ? [] : outer;
    const strides = [left, right].map((operand) => broadcastStrides(isSingle ? [] : operand.slice(0, -2), batch));
    return {
      outputs: [{ type: "float32", dims }],
      run([lefts, rights], [out]) {
        eachOffset(batch, strides, ([leftAt, rightAt]) => {
          const first = { address: lefts + 4 * leftAt * rows * depth, dims: [rows, depth] };
          const second = { address: rights + 4 * rightAt * depth * columns, dims: [depth, columns] };
          tfjs.matMul(first, second, out, isSingle && b.isConstant === true);
          out += 4 * rows * columns;
        });
      },
    };
  },
};

function withTransposed(backend: Backend, x: Operand, isWanted: boolean, use: (x: Operand) => void): void {
  if (!isWanted) return use(x);
  backend.heap.borrow(4 * elementCount(x.dims), (address) => {
    backend.tfjs.transpose(x, [1, 0], address);
    use({ address, dims: x.dims.toReversed() });
  });
}

const Gemm: Operator = {
  required: 2,
  plan(node, [a, b, c], backend) {
    node.expectFloats(a, b, c);
    if (node.float("alpha", 1) !== 1 || node.float("beta", 1) !== 1) node.unsupported("an alpha or beta other than 1");
    if (a.dims.length !== 2 || b.dims.length !== 2) node.invalid("has an input that is not a matrix");
    const [turnsA, turnsB] = [node.int("transA", 0) !== 0, node.int("transB", 0) !== 0];
    const [left, right] = [turnsA ? a.dims.toReversed() : a.dims, turnsB ? b.dims.toReversed() : b.dims];
    checkDepth(node, left, right);
    const dims = [left[0], right[1]];
    if (c && !sameDims(broadcastDims(node, dims, c.dims), dims)) node.invalid("has too large a bias");
    const result = (address: Address): Operand => ({ address, dims });
    return {
      outputs: [{ type: "float32", dims }],
      run([first, second, bias], [out]) {
        withTransposed(backend, { address: first, dims: a.dims }, turnsA, (x) =>
          withTransposed(backend, { address: second, dims: b.dims }, turnsB, (y) =>
            backend.tfjs.matMul(x, y, out, !turnsB && b.isConstant === true),
          ),
        );
        if (c) backend.tfjs.binary("Add", result(out), { address: bias, dims: c.dims }, result(out));
      },
    };
  },
};

/** Of two operands, as a batched product between transposes. */
const Einsum: Operator = {
  required: 1,
  plan(node, inputs, { heap, tfjs }) {
    const equation = node.string("equation", "").replaceAll(" ", "");
    const terms =
      /^([a-z]+),([a-z]+)->([a-z]+)$/i.exec(equation)?.slice(1) ?? node.unsupported(`the equation ${equation}`);
    const [left, right, result] = terms.map((term) => term.split(""));
    const sizes = new Map(
      [left, right].flatMap((term, at) => term.map((letter, axis) => [letter, inputs[at]?.dims[axis]])),
    );
    const dimsOf = (letters: string[]): number[] => letters.map((letter) => sizes.get(letter) ?? 0);
    const batch = result.filter((letter) => left.includes(letter) && right.includes(letter));
    const [down, across] = [right, left].map((other) => result.filter((letter) => !other.includes(letter)));
    const summed = left.filter((letter) => right.includes(letter) && !result.includes(letter));
    const arranged = [
      [...batch, ...down, ...summed],
      [...batch, ...summed, ...across],
      [...batch, ...down, ...across],
    ];
    const isPlain = [left, right, result].every(
      (term, at) => new Set(term).size === term.length && term.toSorted().join() === arranged[at].toSorted().join(),
    );
    if (!isPlain) node.unsupported(`the equation ${equation}`);
    if (
      inputs.length !== 2 ||
      ![left, right].every((term, at) => inputs[at] && sameDims(dimsOf(term), inputs[at].dims))
    ) {
      node.invalid(`has inputs that do not fit ${equation}`);
    }
    node.expectFloats(...inputs);
    const [count, rows, depth, columns] = [batch, down, summed, across].map((letters) => elementCount(dimsOf(letters)));
    if (depth === 0) node.unsupported("an empty axis");
    const arrange = (address: Address, from: string[], to: string[], out: Address): void =>
      tfjs.transpose(
        { address, dims: dimsOf(from) },
        to.map((letter) => from.indexOf(letter)),
        out,
      );
    const [leftBytes, rightBytes, resultBytes] = [4 * rows * depth, 4 * depth * columns, 4 * rows * columns];
    return {
      outputs: [{ type: "float32", dims: dimsOf(result) }],
      run: ([a, b], [out]) =>
        heap.borrow(count * (leftBytes + rightBytes + resultBytes), (lefts) => {
          const [rights, products] = [lefts + count * leftBytes, lefts + count * (leftBytes + rightBytes)];
          arrange(a, left, arranged[0], lefts);
          arrange(b, right, arranged[1], rights);
          for (let at = 0; at < count; at++) {
            const first = { address: lefts + at * leftBytes, dims: [rows, depth] };
            const second = { address: rights + at * rightBytes, dims: [depth, columns] };
            tfjs.matMul(first, second, products + at * resultBytes, false);
          }
          arrange(products, arranged[2], result, out);
        }),
    };
  },
};

export const MATRICES: Record<string, Operator> = { MatMul, Gemm, Einsum };
