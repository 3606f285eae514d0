import type { Graph } from "../onnx/graph.ts";
import type { CnnFeatures } from "../pipelines/cnn/types.ts";
import type { Ruler } from "../pipelines/ruler/types.ts";
import type { PieceRules, WordRules } from "../text/types.ts";

/** How a transformer reads a document: `size` pieces at a time, every `stride`. */
export interface Windowing {
  size: number;
  stride: number;
  /**
   * "document" is spaCy's way: `bos` and `eos` frame the document, and a window starts at every multiple of the
   * stride. With "window" they frame each window (beyond `size`), and the first to reach the end is the last.
   */
  frame: "document" | "window";
  bos: number;
  eos: number;
}

/** `graph`: piece ids [1, n], and `casing` [1, n] if it has that input, to vectors [1, n, width]. */
export interface TransformerEncoder {
  kind: "transformer";
  graph: Graph;
  pieces: PieceRules;
  windows: Windowing;
}

/** `graph`: the table rows that `features` gives for n words, to vectors [n, width]. */
export interface CnnEncoder {
  kind: "cnn";
  graph: Graph;
  features: CnnFeatures;
}

/** The one kind of model that the pipelines know. Importers make it, and `convert` saves it. */
export interface Model {
  name: string;
  words: WordRules;
  encoder: TransformerEncoder | CnnEncoder;
  transition?: TransitionHead;
  spans?: SpanHead;
}

export interface TransitionHead {
  /** Word vectors [words, width] to features [words + 1, slots, ...], row by row; row 0 is the padding. */
  precompute: Graph;
  /** Those features and a context of word indices [slots], -1 for none, to one score for each action. */
  step: Graph;
  /** "B-ORG", "O" and so on, in the order of the scores. */
  actions: string[];
  /** In pipeline order. */
  rulers?: Ruler[];
}

export interface SpanHead {
  /** Word vectors, spans and type vectors to logits. */
  spans: Graph;
  /** Pooled type names to type vectors. */
  types: Graph;
  maxWidth: number;
}
