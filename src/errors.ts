export type ErrorCode =
  | "ABORTED"
  | "CHECKSUM_MISMATCH"
  | "DISPOSED"
  | "DOWNLOAD_FAILED"
  | "FILE_ERROR"
  | "INVALID_DATA"
  | "INVALID_INPUT"
  | "INVALID_MODEL"
  | "INVALID_OPTION"
  | "LIMIT_EXCEEDED"
  | "MODEL_NOT_FOUND"
  | "OUT_OF_MEMORY"
  | "UNSUPPORTED_MODEL"
  | "UNSUPPORTED_OPERATOR"
  | "UNSUPPORTED_RUNTIME"
  | "WORKER_FAILED";

/** Every failure in spanwise. Programs read `code`, which is stable; people read `message`. */
export class SpanwiseError extends Error {
  override readonly name = "SpanwiseError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function invalidModel(file: string, finding: string, cause?: unknown): SpanwiseError {
  return new SpanwiseError(
    "INVALID_MODEL",
    `${file} cannot be used: ${finding}. Download or convert the model again.`,
    { cause },
  );
}

export function aborted(signal: AbortSignal): SpanwiseError {
  return new SpanwiseError("ABORTED", "The call was aborted.", { cause: signal.reason });
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw aborted(signal);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The kind of a value, for messages: "null", "a number", "a Uint8Array". */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  const isObject = typeof value === "object";
  const name = Array.isArray(value) ? "array" : isObject ? (value.constructor?.name ?? "object") : typeof value;
  return `${/^[aeio]/i.test(name) ? "an" : "a"} ${name}`;
}

export function disposed(): SpanwiseError {
  return new SpanwiseError("DISPOSED", "This model has been disposed of. Load it again to use it.");
}
