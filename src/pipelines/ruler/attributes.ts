// What a pattern can ask of a word, under spaCy's names. The word lists are spaCy's too: see NOTICE.
import { prefixOf, shapeOf, suffixOf } from "../../text/attributes.ts";
import { TextCache } from "../../text/cache.ts";
import { allHave, countCodePoints, has, Is, lower } from "../../text/unicode.ts";
import { createNormalizer } from "../cnn/norms.ts";
import type { NormTable } from "../cnn/types.ts";
import type { Tagged, Value } from "./types.ts";

export type Reader = (item: Tagged) => Value;

const oneOf = (list: string) => {
  const texts = new Set(list.split(" "));
  return (text: string) => texts.has(text);
};

const STRINGS: Record<string, (text: string) => string> = {
  LOWER: lower,
  SHAPE: shapeOf,
  PREFIX: prefixOf,
  SUFFIX: suffixOf,
};

const NUMBERS: Record<string, (text: string) => number | boolean> = {
  LENGTH: (text) => countCodePoints(text),
  IS_ALPHA: (text) => allHave(text, Is.Letter),
  IS_ASCII: (text) => !/[\x80-\uffff]/.test(text),
  IS_DIGIT: isDigits,
  IS_LOWER: (text) => anyHas(text, Is.Lower) && !anyHas(text, Is.Upper | Is.Lt),
  IS_UPPER: (text) => anyHas(text, Is.Upper) && !anyHas(text, Is.Lower | Is.Lt),
  IS_TITLE: isTitle,
  IS_SPACE: (text) => allHave(text, Is.Space),
  IS_PUNCT: (text) => allHave(text, Is.Punctuation),
  IS_CURRENCY: (text) => allHave(text, Is.Currency),
  IS_BRACKET: oneOf("( ) [ ] { } < >"),
  IS_QUOTE: oneOf("\" ' ` « » ‘ ’ ‚ ‛ “ ” „ ‟ ‹ › ❮ ❯ '' ``"),
  IS_LEFT_PUNCT: oneOf("( [ { < \" ' « ‘ ‚ ‛ “ „ ‟ ‹ ❮ ``"),
  IS_RIGHT_PUNCT: oneOf(") ] } > \" ' » ’ ” › ❯ ''"),
  LIKE_NUM: (text) => isNumeral(bareNumber(text)),
  // Each language has its own LIKE_NUM.
  LIKE_NUM_EN: likeEnglishNumber,
};

export function typeOfAttribute(name: string): "string" | "number" | undefined {
  if (Object.hasOwn(STRINGS, name) || ["ORTH", "NORM", "ENT_TYPE"].includes(name)) return "string";
  return Object.hasOwn(NUMBERS, name) || name === "SPACY" ? "number" : undefined;
}

/** Gives the one reader of each attribute that `typeOfAttribute` knows. */
export function createReaders(norms: NormTable | undefined): (name: string) => Reader {
  const readers = new Map<string, Reader>([
    ["ORTH", ({ word }) => word.text],
    ["SPACY", ({ word }) => Number(word.spaceAfter)],
    ["ENT_TYPE", ({ entity }) => entity?.label ?? ""],
  ]);
  if (norms) {
    const cache = new TextCache(createNormalizer(norms));
    readers.set("NORM", ({ word }) => word.norm || cache.get(word.text));
  }
  return (name) => {
    if (!readers.has(name)) {
      const cache = new TextCache<Value>(STRINGS[name] ?? ((text) => Number(NUMBERS[name](text))));
      readers.set(name, ({ word }) => cache.get(word.text));
    }
    return readers.get(name)!;
  };
}

function anyHas(text: string, properties: number): boolean {
  for (const char of text) if (has(char.codePointAt(0)!, properties)) return true;
  return false;
}

function isDigits(text: string): boolean {
  return allHave(text, Is.Digit);
}

/** Python's `str.istitle`: each run of cased letters has one capital, at its start. */
function isTitle(text: string): boolean {
  let inRun = false;
  for (const char of text) {
    const code = char.codePointAt(0)!;
    const isCased = has(code, Is.Upper | Is.Lt | Is.Lower);
    if (isCased && has(code, Is.Upper | Is.Lt) === inRun) return false;
    inRun = isCased;
  }
  return anyHas(text, Is.Upper | Is.Lt);
}

function bareNumber(text: string): string {
  return text.replace(/^[-+±~]|[,.]/g, "");
}

function isNumeral(bare: string): boolean {
  const parts = bare.split("/", 3);
  return parts.length <= 2 && parts.every(isDigits);
}

const isEnglishNumberWord = oneOf(
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen " +
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety first second third fourth fifth sixth " +
    "seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth " +
    "nineteenth twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth",
);
const ENGLISH_POWER = /^(?:hundred|thousand|(?:m|b|tr|quadr|quint|sext|sept|oct|non|dec|gaj|baz)illion)(?:th)?$/;

function likeEnglishNumber(text: string): boolean {
  const bare = lower(bareNumber(text));
  if (isNumeral(bare) || isEnglishNumberWord(bare) || ENGLISH_POWER.test(bare)) return true;
  return /(?:st|nd|rd|th)$/.test(bare) && isDigits(bare.slice(0, -2));
}
