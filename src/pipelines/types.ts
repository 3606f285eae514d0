import type { Graph } from "../onnx/graph.ts";
import type { Program } from "../runtime/types.ts";
import type { Word } from "../text/types.ts";

/** Compiles a graph with the model's settings. The model owns the program, and disposes of it. */
export type Compile = (graph: Graph) => Promise<Program>;

/** Consecutive words of one document. Where a document is cut depends on that document alone. */
export interface EncodedWords {
  words: Word[];
  /** [words, width] */
  vectors: Float32Array;
  /** False for a word without pieces, whose vector is zero. */
  encoded: boolean[];
}

export interface Encoder {
  readonly width: number;
  /** Yields non-empty runs of at most a few hundred words. Calls that are under way at once share batches. */
  encode(blocks: Iterable<Word[]>, signal?: AbortSignal): AsyncIterable<EncodedWords>;
}

export interface NameEncoder {
  /** The mean vector [width] of a type name, which is given as its words. */
  encodeName(words: readonly string[], signal?: AbortSignal): Promise<Float32Array>;
}

/** Offsets are UTF-16 units. */
export interface Span {
  start: number;
  end: number;
  label: string;
  score?: number;
}

/** Reads one document. Decoders of different documents take turns, so each keeps its own state. */
export interface Decoder {
  push(run: EncodedWords): void;
  /** The document's spans, sorted. */
  finish(): Span[];
}
