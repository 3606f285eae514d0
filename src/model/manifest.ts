import type { Checksum } from "../store/types.ts";
import type { Windowing } from "./types.ts";

export const MANIFEST = "spanwise.json";
export const FORMAT_VERSION = 1;

/** spanwise.json. Where a Model has a graph or a table, this has the name of its file. */
export interface Manifest {
  format: "spanwise";
  version: number;
  name: string;
  words: string;
  encoder:
    | { kind: "transformer"; graph: string; pieces: string; windows: Windowing }
    | { kind: "cnn"; graph: string; features: string };
  /** A head's `encoder` is the `encoderHash` of the encoder that it was trained on. */
  transition?: { encoder: string; precompute: string; step: string; actions: string[]; rulers?: string };
  spans?: { encoder: string; spans: string; types: string; maxWidth: number };
  /** Every file but the manifest. */
  files: Record<string, Checksum>;
}

/** The names of a graph's weight files begin with this. */
export function stemOf(graphFile: string): string {
  return graphFile.replace(/\.onnx$/, "");
}
