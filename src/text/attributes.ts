// spaCy's features of a word's text.
import { codePointBefore, has, Is, unitsOf } from "./unicode.ts";

export function prefixOf(text: string): string {
  return text.slice(0, unitsOf(text.codePointAt(0) ?? 0));
}

export function suffixOf(text: string): string {
  let start = text.length;
  for (let count = 0; count < 3 && start > 0; count++) start -= unitsOf(codePointBefore(text, start));
  return text.slice(start);
}

/** "Xxxxx" for "Berlin", "dd:dd" for "10:30". */
export function shapeOf(text: string): string {
  let shape = "";
  let previous = "";
  let run = 0;
  let length = 0;
  for (const char of text) {
    if (++length === 100) return "LONG";
    const code = char.codePointAt(0)!;
    const mark = has(code, Is.Letter) ? (has(code, Is.Upper) ? "X" : "x") : has(code, Is.Digit) ? "d" : char;
    run = mark === previous ? run + 1 : 1;
    previous = mark;
    if (run <= 4) shape += mark;
  }
  return shape;
}
