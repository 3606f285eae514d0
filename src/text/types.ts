/** A token as spaCy cuts it. Offsets are UTF-16 units. */
export interface Word {
  text: string;
  start: number;
  end: number;
  /** Whether the word owns one trailing U+0020. */
  spaceAfter: boolean;
  /** Whether the word is all whitespace, as Python defines it. */
  isSpace: boolean;
  /** The NORM that a tokenizer exception gives it. */
  norm?: string;
}

/** spaCy's tokenizer settings, as words.json stores them. The patterns are Python's, untranslated. */
export interface WordRules {
  prefix: string | null;
  suffix: string | null;
  infix: string | null;
  tokenMatch: string | null;
  urlMatch: string | null;
  fasterHeuristics: boolean;
  exceptions: Record<string, { text: string; norm?: string }[]>;
}

export interface Tokenizer {
  /** The text's words, in non-empty blocks of a few thousand at most, each cut only when it is asked for. */
  blocks(text: string): Iterable<Word[]>;
}

/** A piece vocabulary, as pieces.json stores it. A piece's id is its position in `vocabulary`. */
export type PieceRules =
  | { kind: "byte-bpe"; vocabulary: string[]; merges: string[] /* "left right", earliest first */ }
  | { kind: "wordpiece"; vocabulary: string[]; unknown: number; lineBreak: number };

export interface PieceEncoder {
  /**
   * A word's piece ids, which may be none. The list may be cached: do not change it.
   * `afterSpace` says whether the previous non-whitespace word owns a trailing space.
   */
  encode(word: Pick<Word, "text" | "isSpace">, afterSpace: boolean): readonly number[];
}
