import { kernel } from "./assembler.ts";
import { f32, f32x4, type V128 } from "./instructions.ts";
import { acrossLanes, eachTaskRow, eachVector, type Lanes, rowAddress } from "./vectors.ts";

/** The layer norm of x + skip. The variance has a pass of its own, since E[x²] - E[x]² cancels badly. */
export const layerNorm = kernel("layerNorm", (code, { x, skip, gain, bias, out, rows, width, epsilon, task }) => {
  eachTaskRow(code, task, rows, (row) => {
    const [input, residual, result] = [x, skip, out].map((base) => rowAddress(code, base, row, width));
    const total = code.local(f32x4.constant(0));
    const gather = (read: (lanes: Lanes) => V128): void =>
      eachVector(code, width, (lanes) => {
        const value = code.local(read(lanes));
        lanes.store(result, value);
        total.set(f32x4.add(total, lanes.real(value)));
      });
    code.when(
      skip,
      () => gather((lanes) => f32x4.add(lanes.load(input), lanes.load(residual))),
      () => gather((lanes) => lanes.load(input)),
    );
    const mean = code.local(f32x4.splat(f32.div(acrossLanes(code, f32x4.add, total), f32.from(width))));
    const centred = (lanes: Lanes): V128 => f32x4.sub(lanes.load(result), mean);

    total.set(f32x4.constant(0));
    eachVector(code, width, (lanes) => {
      const deviation = code.local(lanes.real(centred(lanes)));
      total.set(code.multiplyAdd(deviation, deviation, total));
    });
    const variance = f32.div(acrossLanes(code, f32x4.add, total), f32.from(width));
    const factor = code.local(f32x4.splat(f32.div(f32.constant(1), f32.sqrt(f32.add(variance, epsilon)))));

    eachVector(code, width, (lanes) =>
      lanes.store(result, code.multiplyAdd(f32x4.mul(centred(lanes), factor), lanes.load(gain), lanes.load(bias))),
    );
  });
});
