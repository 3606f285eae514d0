import { kernel, routine } from "./assembler.ts";
import { f32x4, range } from "./instructions.ts";
import { eachVector, polynomial } from "./vectors.ts";

// erfc(z) = 1 / p(z)^16 within 3e-7 for z >= 0 (Abramowitz and Stegun, 7.1.28).
const ERFC = [1, 0.0705230784, 0.0422820123, 0.0092705272, 0.0001520143, 0.0002765672, 0.0000430638];
/** Past this the correction is below 1e-11, and a larger value would only risk denormals. */
const SATURATION = 8;

/** gelu(x) = max(x, 0) - |x| / 2 * erfc(|x| / sqrt 2) */
export const applyGelu = routine("applyGelu", ["x", "out", "count"], (code, { x, out, count }) => {
  const coefficients = ERFC.map((term, power) => term / Math.SQRT2 ** power);
  eachVector(code, count, (lanes) => {
    const value = code.local(lanes.load(x));
    const size = code.local(f32x4.min(f32x4.abs(value), f32x4.constant(SATURATION)));
    const divisor = code.local(polynomial(code, size, coefficients));
    for (const _ of range(4)) divisor.set(f32x4.mul(divisor, divisor));
    const correction = f32x4.div(size, f32x4.add(divisor, divisor));
    lanes.store(out, f32x4.sub(f32x4.max(value, f32x4.constant(0)), correction));
  });
});

export const gelu = kernel("gelu", (code, { x, out, count }) => code.call(applyGelu, { x, out, count }));
