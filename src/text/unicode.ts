// Character properties as Python 3.11 has them. An engine's own `\p{…}` follows its Unicode version, so the same
// text could get different words on different runtimes.
import { Is, KINDS, RUNS } from "./unicode-table.ts";

export { Is };

export const CODE_POINTS = 0x110000;

const runStarts: number[] = [];
const runProperties: number[] = [];
const LOW = new Uint16Array(0x800);

let covered = 0;
for (const [, kind, length] of RUNS.matchAll(/(\D)(\d*)/g)) {
  runStarts.push(covered);
  runProperties.push(KINDS[kind]);
  LOW.fill(KINDS[kind], covered, (covered += Number(length || 1)));
}

/** How many of the rising `bounds` are at or below `value`. */
export function rank(bounds: readonly number[], value: number): number {
  let low = 0;
  let high = bounds.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (bounds[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Whether the code point has any of the properties, which are bits of `Is`. */
export function has(code: number, properties: number): boolean {
  return ((code < LOW.length ? LOW[code] : runProperties[rank(runStarts, code) - 1]) & properties) !== 0;
}

/** Whether the text is not empty and each of its characters has one of the properties. */
export function allHave(text: string, properties: number): boolean {
  for (let at = 0; at < text.length;) {
    const code = text.codePointAt(at)!;
    if (!has(code, properties)) return false;
    at += unitsOf(code);
  }
  return text !== "";
}

/** The half-open ranges of code points that have any of the properties. */
export function rangesWith(properties: number): [number, number][] {
  return runStarts.flatMap((start, run): [number, number][] =>
    runProperties[run] & properties ? [[start, runStarts[run + 1] ?? CODE_POINTS]] : [],
  );
}

export function unitsOf(code: number): number {
  return code > 0xffff ? 2 : 1;
}

/** The code point that ends at `at`. A lone surrogate counts as one. */
export function codePointBefore(text: string, at: number): number {
  const last = text.charCodeAt(at - 1);
  if ((last & 0xfc00) !== 0xdc00 || at < 2) return last;
  const pair = text.codePointAt(at - 2)!;
  return pair > 0xffff ? pair : last;
}

export function countCodePoints(text: string, start = 0, end = text.length): number {
  let count = 0;
  for (let at = start; at < end; at += unitsOf(text.codePointAt(at)!)) count++;
  return count;
}

/** Python's `str.lower`: capitals that are newer than its tables stay as they are. */
export function lower(text: string): string {
  let done = "";
  let from = 0;
  for (let at = 0; at < text.length;) {
    const code = text.codePointAt(at)!;
    const end = at + unitsOf(code);
    if (has(code, Is.Unassigned)) {
      done += text.slice(from, at).toLowerCase() + text.slice(at, end);
      from = end;
    }
    at = end;
  }
  return done + text.slice(from).toLowerCase();
}
