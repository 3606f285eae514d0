import type { Precision } from "./runtime/types.ts";
import type { SourceOptions } from "./store/types.ts";

export interface Entity {
  /** Always `input.slice(start, end)`, with the default offsets. */
  text: string;
  label: string;
  start: number;
  end: number;
  /** Only open types have one. */
  score?: number;
}

export interface Token {
  text: string;
  start: number;
  end: number;
}

/** A text, or its words. Offsets into words count as if they were joined by one space. */
export type Input = string | readonly string[];

export interface OffsetOptions {
  /** "utf16" (the default) suits `slice`; "codepoints" gives Python's offsets. */
  offsets?: "utf16" | "codepoints";
}

export interface SelectOptions {
  /** The lowest score to keep, for all types or for each. 0.5 unless given. */
  threshold?: number | Readonly<Record<string, number>>;
  /** Also keep spans that lie inside others. */
  nested?: boolean;
}

export interface EntityOptions extends OffsetOptions, SelectOptions {
  /** The types to find, in your own words. Without them, the model's fixed types are found. */
  types?: readonly string[];
  signal?: AbortSignal;
}

export interface LoadOptions extends SourceOptions {
  /** "fast" rounds float weights to 8 bits as they load. "exact", the default, uses weights as they are stored. */
  precision?: Precision;
  /** Counts the calling thread. The default suits the machine. */
  threads?: number;
}

/** A text's scored spans, from which entities are chosen without running the model again. */
export interface ScoredText {
  /** What `entities` gives with these options. A threshold below that of the `score` call is refused. */
  entities(options?: SelectOptions): Entity[];
}

export interface Recognizer extends Disposable {
  readonly name: string;
  /** The fixed types. */
  readonly labels: readonly string[];
  /** Whether the model takes `types`. */
  readonly openTypes: boolean;
  entities(input: Input, options?: EntityOptions): Promise<Entity[]>;
  /** Tags many texts in shared batches, in order and in bounded memory. */
  pipe(inputs: Iterable<Input> | AsyncIterable<Input>, options?: EntityOptions): AsyncGenerator<Entity[], void>;
  /** Scores open types once, for trying thresholds at or above the one given. */
  score(input: Input, options: EntityOptions & { types: readonly string[] }): Promise<ScoredText>;
  tokenize(text: string, options?: OffsetOptions): Token[];
  dispose(): void;
}
