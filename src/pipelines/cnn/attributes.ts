import { prefixOf, shapeOf, suffixOf } from "../../text/attributes.ts";
import { allHave, countCodePoints, Is, lower } from "../../text/unicode.ts";

export interface Lexeme {
  text: string;
  norm: string;
  spaceAfter: boolean;
}

/** The token attributes that a CNN may embed. A string stands for its id, and anything else for its number. */
export const ATTRIBUTES = {
  ORTH: ({ text }) => text,
  LOWER: ({ text }) => lower(text),
  NORM: ({ norm }) => norm,
  PREFIX: ({ text }) => prefixOf(text),
  SUFFIX: ({ text }) => suffixOf(text),
  SHAPE: ({ text }) => shapeOf(text),
  LENGTH: ({ text }) => countCodePoints(text),
  SPACY: ({ spaceAfter }) => spaceAfter,
  IS_SPACE: ({ text }) => allHave(text, Is.Space),
  IS_ALPHA: ({ text }) => allHave(text, Is.Letter),
  IS_DIGIT: ({ text }) => allHave(text, Is.Digit),
} satisfies Record<string, (lexeme: Lexeme) => string | number | boolean>;

export type Attribute = keyof typeof ATTRIBUTES;

export function isAttribute(name: unknown): name is Attribute {
  return typeof name === "string" && Object.hasOwn(ATTRIBUTES, name);
}
