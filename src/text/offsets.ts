import { countCodePoints } from "./unicode.ts";

const STRIDE = 64;

/** Maps UTF-16 offsets into the text to Python's, in any order and in constant time each. */
export function toCodePoints(text: string): (offset: number) => number {
  if (!/[\ud800-\udbff]/.test(text)) return (offset) => offset;
  // A count must not begin inside a pair.
  const aligned = (at: number) => (at > 0 && text.codePointAt(at - 1)! > 0xffff ? at + 1 : at);
  const counts = new Uint32Array(Math.floor(text.length / STRIDE) + 1);
  const countTo = (mark: number, offset: number) =>
    counts[mark] + countCodePoints(text, aligned(mark * STRIDE), offset);
  for (let mark = 1; mark < counts.length; mark++) counts[mark] = countTo(mark - 1, mark * STRIDE);
  return (offset) => countTo(Math.floor(offset / STRIDE), offset);
}
