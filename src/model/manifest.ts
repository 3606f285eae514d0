import { invalidModel, SpanwiseError } from "../errors.ts";
import { isChecksum, sha256 } from "../store/checksum.ts";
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

/** The SHA-256 of the hex digests of the graph and then its weight files, by name, joined by line feeds. */
export function encoderHash(graphFile: string, files: Manifest["files"]): Promise<string> {
  const weightFiles = Object.keys(files).filter((name) => name !== graphFile && name.startsWith(stemOf(graphFile)));
  const digests = [graphFile, ...weightFiles.sort()].map((name) => files[name].sha256);
  return sha256(new TextEncoder().encode(digests.join("\n")));
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Checks the manifest's own structure. What its files and settings hold is checked where they are used. */
export function checkManifest(value: unknown, file: string): Manifest {
  if (!isObject(value) || value.format !== "spanwise") throw invalidModel(file, "it is not a spanwise manifest");
  if (typeof value.version === "number" && value.version > FORMAT_VERSION) {
    throw new SpanwiseError(
      "UNSUPPORTED_MODEL",
      `${file} has format version ${value.version}, and this spanwise reads up to ${FORMAT_VERSION}. Upgrade spanwise.`,
    );
  }
  const { files, name, version, words, encoder, transition, spans } = value as Partial<Manifest>;
  const isListed = (path: unknown): boolean => typeof path === "string" && Object.hasOwn(files ?? {}, path);
  const soundness = {
    version: version === FORMAT_VERSION,
    files: isObject(files) && Object.values(files).every((entry) => isObject(entry) && isChecksum(entry)),
    name: typeof name === "string",
    words: isListed(words),
    encoder:
      isListed(encoder?.graph) &&
      (encoder?.kind === "cnn"
        ? isListed(encoder.features)
        : encoder?.kind === "transformer" && isListed(encoder.pieces) && isObject(encoder.windows)),
    transition: transition
      ? [transition.precompute, transition.step, transition.rulers ?? words].every(isListed) &&
        Array.isArray(transition.actions) &&
        transition.actions.every((action) => typeof action === "string")
      : spans !== undefined,
    spans: spans === undefined || ([spans?.spans, spans?.types].every(isListed) && Number.isInteger(spans.maxWidth)),
  };
  const [faulty] = Object.entries(soundness).find(([, isSound]) => !isSound) ?? [];
  if (faulty)
    throw invalidModel(file, `its "${faulty}" is missing or malformed, or names a file that it does not list`);
  return value as unknown as Manifest;
}
