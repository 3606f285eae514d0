import { invalidModel, SpanwiseError } from "../errors.ts";
import { isChecksum } from "../store/checksum.ts";
import { FORMAT_VERSION, type Manifest } from "./manifest.ts";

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
