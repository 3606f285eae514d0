/** Validates a module whose one function is a relaxed multiply-add. */
export function detectRelaxedSimd(): boolean {
  const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = [1, 6, 1, 0x60, 1, 0x7b, 1, 0x7b]; // (v128) -> v128
  const functions = [3, 2, 1, 0];
  const body = [0, 0x20, 0, 0x20, 0, 0x20, 0, 0xfd, 0x85, 0x02, 0x0b]; // f32x4.relaxed_madd(x, x, x)
  const code = [10, body.length + 2, 1, body.length, ...body];
  return WebAssembly.validate(Uint8Array.from([...header, ...types, ...functions, ...code]));
}
