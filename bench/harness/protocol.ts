// Every contender is a process (or a page) of its own, so that it has its own load time and peak memory. It posts an
// answer to the harness, and the response is its next request.

import type { Precision } from "../../src/runtime/types.ts";

/** Paths are relative to the repository. */
export type Spec = { model: string; threads?: number } & (
  | { engine: "spanwise"; precision?: Precision; fusions?: boolean; types?: string[]; profile?: boolean }
  | { engine: "spanwise-encoder"; precision?: Precision; fusions?: boolean }
  | {
      engine: "onnxruntime-web" | "onnxruntime-node";
      graph: string;
      /** External data files, beside the graph. */
      weights?: string[];
      /** Turns 8-bit weights into floats at load, which is otherwise left to onnxruntime. */
      foldWeights?: boolean;
      /** Counts only the time in the encoder, when tagging. */
      encoderOnly?: boolean;
    }
  | { engine: "spacy" }
);

export type Request =
  | { kind: "load"; spec: Spec }
  | { kind: "tag"; texts: string[] }
  | { kind: "encode"; pieces: number }
  | { kind: "report" };

export type Found = [start: number, end: number, label: string];

export interface Answer {
  milliseconds?: number;
  /** For each text, in code points. */
  entities?: Found[][];
  peakBytes?: number;
  profile?: [operator: string, { calls: number; milliseconds: number }][];
  error?: string;
}

/** What a JavaScript contender can do, once loaded. */
export interface Contender {
  tag?(texts: string[]): Promise<Answer>;
  encode?(ids: number[]): Promise<unknown>;
  report?(): Answer;
}

/** What differs between a process and a page. */
export interface Host {
  /** A source that `load` takes. */
  locate(path: string): string;
  read(path: string): Promise<Uint8Array>;
}
