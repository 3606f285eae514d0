import { kernel, routine } from "./assembler.ts";
import { add, f32x4, type I32, i32, min, mul, sub, type V128, v128 } from "./instructions.ts";
import { eachVector } from "./vectors.ts";

/** out[i] = max over p of x[i, p] */
const applyMaxout = routine("applyMaxout", ["x", "out", "count", "pieces"], (code, { x, out, count, pieces }) => {
  const lastAt = code.local(mul(sub(count, 1), 4));
  eachVector(code, count, (lanes) => {
    const groups = [0, 4, 8, 12].map((next) => code.local(add(x, mul(min(add(lanes.at, next), lastAt), pieces))));
    const piece = (at: I32 | 0): V128 =>
      [1, 2, 3].reduce(
        (partial, lane) => v128.loadLane(add(groups[lane], at), partial, lane),
        v128.loadLow32(add(groups[0], at)),
      );
    const best = code.local(piece(0));
    code.loop({ from: 4, to: mul(pieces, 4), step: 4 }, (at) => best.set(f32x4.max(best, piece(at))));
    lanes.store(out, best);
  });
});

export const maxout = kernel("maxout", (code, values) => code.call(applyMaxout, values));

/** The maxout of bias + the sum over slots s of table[context[s] + shift, s]. table: [rows, slots, count, pieces]. */
export const transitionStep = kernel("transitionStep", (code, job) => {
  const { table, context, shift, bias, out, slots, count, pieces, scratch } = job;
  const width = code.local(mul(count, pieces));
  const total = code.local(add(bias));
  code.loop({ to: slots }, (slot) => {
    const row = add(i32.load(add(context, mul(slot, 4))), shift);
    const features = code.local(add(table, mul(add(mul(row, slots), slot), width, 4)));
    eachVector(code, width, (lanes) => lanes.store(scratch, f32x4.add(lanes.load(total), lanes.load(features))));
    total.set(scratch);
  });
  code.call(applyMaxout, { x: total, out, count, pieces });
});
