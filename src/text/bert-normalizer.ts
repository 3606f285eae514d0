// BERT's uncased normaliser and its split at punctuation, as Hugging Face's tokenizers library has them.
import { type CharSet, contains } from "./regex/charset.ts";
import { has, Is, lower } from "./unicode.ts";

const ASCII_PUNCTUATION: CharSet = [0x21, 0x30, 0x3a, 0x41, 0x5b, 0x61, 0x7b, 0x7f];
const IDEOGRAPHS: CharSet = [
  0x3400, 0x4dc0, 0x4e00, 0xa000, 0xf900, 0xfb00, 0x20000, 0x2a6e0, 0x2a700, 0x2b820, 0x2b920, 0x2ceb0, 0x2f800,
  0x2fa20,
];

/** That library's Unicode tables are older than ours. To it, nothing in these ranges is an accent, mark or control. */
const NEWER: CharSet = [
  0x61d, 0x61e, 0x7fd, 0x7fe, 0x890, 0x8e3, 0x9fd, 0x9ff, 0xa76, 0xa77, 0xafa, 0xb00, 0xb55, 0xb56, 0xc04, 0xc3d, 0xc77,
  0xc78, 0xc84, 0xc85, 0xd00, 0xd01, 0xd3b, 0xd3d, 0xd81, 0xd82, 0xeba, 0xebb, 0x180f, 0x1887, 0x1abf, 0x1acf, 0x1b7d,
  0x1b7f, 0x1df6, 0x1dfc, 0x2e43, 0x2e5e, 0xa82c, 0xa82d, 0xa8c5, 0xa8c6, 0xa8ff, 0xa900, 0xa9bd, 0xa9be, 0x10d24,
  0x10f8a, 0x11070, 0x11075, 0x110c2, 0x110ce, 0x111cf, 0x111d0, 0x1123e, 0x1123f, 0x1133b, 0x1133c, 0x11438, 0x1145f,
  0x11660, 0x1166d, 0x116b9, 0x116ba, 0x1182f, 0x12000, 0x12ff1, 0x13439, 0x16e97, 0x16f50, 0x16fe2, 0x16fe5, 0x1cf00,
  0x1cf47, 0x1e000, 0x1e2f0, 0x1e944, 0x1e960,
];
const FORMER_PUNCTUATION = [0x166d, 0x111c9];
const FORMER_ACCENT = 0x1734;

function kindOf(code: number): "dropped" | "space" | "alone" | "letter" {
  if (code === 0xfffd || code === FORMER_ACCENT) return "dropped";
  if (contains(ASCII_PUNCTUATION, code) || contains(IDEOGRAPHS, code) || FORMER_PUNCTUATION.includes(code))
    return "alone";
  if (!has(code, Is.Control | Is.Accent | Is.Space | Is.Punctuation) || contains(NEWER, code)) return "letter";
  if (code === 0x09 || code === 0x0a || code === 0x0d) return "space";
  if (has(code, Is.Control | Is.Accent)) return "dropped";
  return has(code, Is.Space) ? "space" : "alone";
}

/**
 * Lower-cased runs without accents or control characters; a punctuation mark or an ideograph stands alone.
 * A run stops growing once it has more than `longest` UTF-16 units.
 */
export function* partsOf(text: string, longest: number): Generator<string, void> {
  let part = "";
  for (const original of text) {
    const isPlain = original < "\xc0" || has(original.codePointAt(0)!, Is.Unassigned);
    for (const char of isPlain ? original : original.normalize("NFD")) {
      const kind = kindOf(char.codePointAt(0)!);
      if (kind === "letter") {
        if (part.length <= longest) part += lower(char);
      } else if (kind !== "dropped") {
        if (part !== "") yield part;
        if (kind === "alone") yield char;
        part = "";
      }
    }
  }
  if (part !== "") yield part;
}
