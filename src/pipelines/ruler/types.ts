import type { Word } from "../../text/types.ts";
import type { NormTable } from "../cnn/types.ts";
import type { Span } from "../types.ts";

/** spaCy's `entity_ruler`, as plain JSON. Of two patterns that match the same words, the first listed wins. */
export interface Ruler {
  /** Whether it runs before the parser, which then keeps its entities, or after. */
  position: "before" | "after";
  /** Whether a match replaces the entities that it overlaps, or gives way to them. */
  overwrite: boolean;
  patterns: { label: string; words: WordPattern[] }[];
  /** A phrase lists each of its words' values of `phraseAttribute`. */
  phrases: { label: string; values: Value[] }[];
  phraseAttribute: string;
  /** Present if NORM is read. */
  norms?: NormTable;
}

/** A flag is 0 or 1. */
export type Value = string | number;

/** From `min` to `max` words (null for any number) that meet all the conditions or, if negated, do not. */
export interface WordPattern {
  conditions: Condition[];
  negated: boolean;
  min: number;
  max: number | null;
}

/** Holds if the attribute passes the test against any of the values or, if negated, against none. */
export interface Condition {
  attribute: string;
  /** "fuzzy" allows `edits` edits, or without that a number that grows with the value's length. */
  test: "equal" | "less" | "greater" | "regex" | "fuzzy";
  values: Value[];
  negated: boolean;
  edits?: number;
}

/** A word on its way through the rulers and the parser. The words of one entity share one Span. */
export interface Tagged {
  word: Word;
  entity: Span | undefined;
}

/** Takes a document's words in order, and hands each on once it has nothing more to say about it. */
export interface Stage<Item extends Tagged> {
  push(item: Item): void;
  end(): void;
}
