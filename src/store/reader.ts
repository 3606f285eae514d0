import { memoryFile } from "../bytes.ts";
import { kindOf, messageOf, SpanwiseError } from "../errors.ts";
import type { FileReader, Origin } from "./types.ts";

/** The caller's own function as a source. */
export function readerOrigin(reader: FileReader): Origin {
  return {
    name: "the supplied model",
    async open(path) {
      let bytes: unknown;
      try {
        bytes = await reader(path);
      } catch (cause) {
        // Optional files are asked for too, and `(name) => readFile(join(folder, name))` should just work.
        if ((cause as { code?: unknown } | undefined)?.code === "ENOENT") return undefined;
        throw new SpanwiseError(
          "FILE_ERROR",
          `The source function failed on ${path}: ${messageOf(cause)}. For a file that is absent, return undefined.`,
          { cause },
        );
      }
      if (bytes === undefined || bytes === null) return undefined;
      const view = asBytes(bytes);
      if (view) return memoryFile(path, view);
      throw new SpanwiseError(
        "INVALID_OPTION",
        `The source function gave ${kindOf(bytes)} for ${path}. Return a Uint8Array, an ArrayBuffer or undefined.`,
      );
    },
  };
}

/** Does without `instanceof`, which fails on values from another realm, such as a test runner's. */
export function asBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  const isBuffer = Object.prototype.toString.call(value).endsWith("ArrayBuffer]");
  return isBuffer ? new Uint8Array(value as ArrayBuffer) : undefined;
}
