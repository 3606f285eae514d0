import { rangesOf, type Range } from "../findings.ts";

// By shape, not by numbering plan: a mistyped or made-up number is as private as a real one.
const EXTENSION = String.raw`(?:,? ?(?:x|ext\.?|extension) ?\d{1,6})?`;

/** Shapes that are a phone number whatever digits stand around them. */
const UNMISTAKABLE = [
  String.raw`(?:\((?=\+\d{1,4}\)))?\+ ?\d(?:[ ()./-]{0,3}\d){6,14}(?!\d)`,
  String.raw`(?<!\d)(?:1[ .-]?)?(?:\(\d{3}\)[\s.-]{0,2}|\d{3} ?[\s./-] ?)\d{3} ?[\s.-] ?\d{4}(?!\d)`,
  String.raw`(?<![\d-])1-8\d\d-(?=[A-Z\d-]{7})[A-Z\d]{1,10}(?:-[A-Z\d]{1,7}){0,2}`,
].map((shape) => new RegExp(shape + EXTENSION, "g"));

const DIGIT_RUN = new RegExp(
  String.raw`(?<run>(?:\((?=\d{1,5}\)))?\d(?:(?: ?[/-] ?|[ .]| ?\(|\)[ .-]?)?\d){6,199})${EXTENSION}`,
  "g",
);

/** Within a run that is too long for one number: a number with a trunk prefix, or in one piece. */
const WITHIN_RUN = /(?<=^|[ /])(?:\(?0\d(?:[ ().-]{0,2}\d){7,9}|\d{10,11}|\d{3}-\d{4})(?=$|[ /])/g;

const YEAR = String.raw`(?:1[5-9]|20)\d\d`;
const DATE = String.raw`(?:${YEAR}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]${YEAR}|\d\d?/\d\d?/\d\d)`;
const STARTS_WITH_DATE = new RegExp(String.raw`^${DATE}(?!\d)`);

/** Dates, years, decimals, thousands, round ranges and counting. */
const OTHER_NUMBER = new RegExp(
  "^(?:" +
    [
      String.raw`${DATE}(?:[ /-]{1,3}(?:${DATE}|\d\d?(?:\.\d\d)?))?`,
      String.raw`(?:\d\d? ?\(?)?${YEAR}(?:[ ()/-]{1,3}(?:${YEAR}|\d\d?))*`,
      String.raw`\d+\.\d+(?:[ /-]{1,3}\d+\.\d+)*`,
      String.raw`[1-9]\d?(?:[ .]\d{3})+`,
      String.raw`\d+00 ?- ?\d+00`,
      String.raw`\d(?:[ .]\d)+`,
    ].join("|") +
    ")$",
);

const CUE = /\b(?:phone|tel|telephone|mobile|cell|fax|call|text|whatsapp|ph)\b[^\d\n]{0,16}$/i;

export function* phones(text: string): Generator<Range> {
  for (const shape of UNMISTAKABLE) yield* rangesOf(shape, text);
  for (const { 0: whole, groups, index: start } of text.matchAll(DIGIT_RUN)) {
    const { run } = groups!;
    const before = text.slice(Math.max(start - 32, 0), start);
    const digits = run.replace(/\D/g, "").length;
    if (digits > 15) {
      for (const part of rangesOf(WITHIN_RUN, run)) yield { start: start + part.start, end: start + part.end };
    } else if (isPhone(run, digits, before)) {
      yield { start, end: start + whole.length };
    }
  }
}

function isPhone(run: string, digits: number, before: string): boolean {
  if (CUE.test(before)) return !STARTS_WITH_DATE.test(run);
  if (/[$€£¥] ?$/.test(before)) return false;
  if (OTHER_NUMBER.test(run)) return false;
  return digits >= (run.length === digits ? 9 : 7);
}
