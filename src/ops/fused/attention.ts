import { PANEL_COLUMNS, SEQUENCE, TILE_ROWS } from "../../backend/abi.ts";
import type { Address } from "../../backend/heap.ts";
import { roundUp } from "../../backend/products.ts";
import { elementCount } from "../../onnx/graph.ts";
import { broadcastStrides } from "../layout.ts";
import type { Dims, Operator, Value } from "../operator.ts";

/** Whether a mask that is added to [batch, heads, length, length] is the same for every head, and has every key. */
export function fitsAttention(mask: Dims, [batch, length]: Dims): boolean {
  const [batches, heads, queries, keys] = [1, 1, 1, 1, ...mask].slice(-4);
  return (
    mask.length <= 4 && [1, batch].includes(batches) && heads === 1 && [1, length].includes(queries) && keys === length
  );
}

/** The kernel's table, `SEQUENCE.words` for each sequence. */
function listSequences(batch: readonly (readonly Value[])[], masks: Address): number[] {
  const words: number[] = [];
  let firstRow = 0;
  for (const [x, , , mask] of batch) {
    const [count, length] = x.dims;
    const strides = broadcastStrides(mask?.dims ?? [], [count, 1, length, length]);
    for (let at = 0; at < count; at++, firstRow += length) {
      words.push(firstRow, length, mask ? masks + 4 * at * strides[0] : 0, 4 * strides[2]);
    }
    if (mask && !mask.isConstant) masks += 4 * elementCount(mask.dims);
  }
  return words;
}

/**
 * The sources of queries, keys and values, each [batch, length, any width], and perhaps an additive mask. `offsets`
 * says at which column of its source each begins, so one wide projection is never split.
 */
export const Attention: Operator = {
  required: 3,
  plan(node, inputs, backend) {
    const [heads, headSize, scale] = [node.int("heads"), node.int("headSize"), node.float("scale", 1)];
    const offsets = node.ints("offsets") ?? [];
    const [count, length] = inputs[0].dims;
    const sources = inputs.slice(0, 3).map(({ dims }) => dims);
    const fits = sources.every(
      (dims, at) => dims[0] === count && dims[1] === length && dims[2] >= offsets[at] + heads * headSize,
    );
    if (!fits || (inputs[3] && !fitsAttention(inputs[3].dims, [count, length])))
      node.invalid("has inputs that do not fit together");
    const [queryStride, keyStride, valueStride] = sources.map((dims) => 4 * dims[2]);
    return {
      outputs: [{ type: "float32", dims: [count, length, heads * headSize] }],
      runStacked(addresses, [out], batch) {
        const [queries, keys, values] = offsets.map((offset, at) => addresses[at] + 4 * offset);
        const table = listSequences(batch, addresses[3]);
        const longest = roundUp(Math.max(...batch.map(([x]) => x.dims[1])), PANEL_COLUMNS);
        const line = 4 * roundUp(headSize, PANEL_COLUMNS);
        const tasks = (heads * table.length) / SEQUENCE.words;
        // Two factors, a tile of queries, a tile of scores, and the panels of keys and of values.
        const scratch = 64 + TILE_ROWS * line + 16 * longest + 2 * longest * line;
        backend.heap.borrow(4 * table.length, (sequences) => {
          backend.heap.ints.set(table, sequences >>> 2);
          backend.run(
            "attention",
            { queries, keys, values, queryStride, keyStride, valueStride, out, sequences, heads, headSize, scale },
            { tasks, cost: tasks * longest * longest * line, scratch },
          );
        });
      },
    };
  },
};
