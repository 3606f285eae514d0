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
  encoder: { kind: "transformer"; graph: string; pieces: string; windows: Windowing };
  /**
   * A head's `encoder` is the SHA-256 of the encoder's files' checksums: the hex digests of its graph and of
   * the graph's weight files (sorted by name), joined by "\n".
   */
  transition?: { encoder: string; precompute: string; step: string; actions: string[] };
  spans?: { encoder: string; spans: string; types: string; maxWidth: number };
  /** Every file but the manifest. */
  files: Record<string, Checksum>;
}
