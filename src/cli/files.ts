import { accessSync, constants, createReadStream, existsSync, fstatSync, statSync, type BigIntStats } from "node:fs";
import { open, realpath, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf, SpanwiseError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { misuse } from "./command.ts";

export const STDIN = "-";

export const nameOf = (path: string): string => (path === STDIN ? "standard input" : path);

export const isGzip = (path: string): boolean => /\.gz$/i.test(path);

/** At most one line of a file, with its line end. A long line comes in several pieces. */
export interface Piece {
  text: string;
  line: number;
  /** How many bytes of the file have been decoded, this piece included. */
  position: number;
}

export function fileError(action: "read" | "write", path: string, cause: unknown): SpanwiseError {
  if (cause instanceof SpanwiseError) return cause;
  // Node's form is "ENOENT: no such file or directory, open 'x'".
  const reason = messageOf(cause).replace(/^E[A-Z]+: ([^,]+),.*/s, "$1");
  return new SpanwiseError("FILE_ERROR", `Cannot ${action} ${nameOf(path)}: ${reason}.`, { cause });
}

export function tooLong(what: string, limit: number): SpanwiseError {
  return new SpanwiseError("LIMIT_EXCEEDED", `${what} is over ${limit.toLocaleString("en")} characters. Split it up.`);
}

async function* readBytes(path: string): AsyncGenerator<Uint8Array> {
  try {
    const file = path === STDIN ? process.stdin : createReadStream(path);
    // A failure anywhere in the pipeline surfaces in the loop that reads its end.
    yield* isGzip(path) ? pipeline(file, createGunzip(), () => {}) : file;
  } catch (error) {
    throw fileError("read", path, error);
  }
}

export interface DecodeOptions {
  encoding?: string;
  keepBom?: boolean;
}

/** Decodes a line at a time, so that a byte that does not belong can be reported with its line. */
export async function* readPieces(path: string, options: DecodeOptions = {}): AsyncGenerator<Piece> {
  const decoder = createDecoder(options);
  let line = 1;
  let position = 0;
  let afterReturn = false;

  function* decode(bytes?: Uint8Array): Generator<Piece> {
    let decoded;
    try {
      decoded = decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (cause) {
      throw new SpanwiseError(
        "INVALID_DATA",
        `${nameOf(path)}, line ${line}: these bytes are not ${decoder.encoding.toUpperCase()} text. ` +
          "Name the file's encoding with --encoding, such as windows-1252 or utf-16le, or save it as UTF-8.",
        { cause },
      );
    }
    position += bytes?.length ?? 0;
    for (const text of decoded.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? []) {
      // The second half of a CRLF that was cut in two belongs to the line before.
      if (afterReturn && text === "\n") line--;
      yield { text, line, position };
      afterReturn = text.endsWith("\r");
      if (afterReturn || text.endsWith("\n")) line++;
    }
  }

  for await (const chunk of readBytes(path)) {
    for (let start = 0, end = 1; end <= chunk.length; end++) {
      const endsLine = chunk[end - 1] === 0x0a || (chunk[end - 1] === 0x0d && chunk[end] !== 0x0a);
      if (!endsLine && end < chunk.length) continue;
      yield* decode(chunk.subarray(start, end));
      start = end;
    }
  }
  yield* decode();
}

function createDecoder({ encoding, keepBom }: DecodeOptions) {
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: keepBom });
  } catch {
    throw misuse(`--encoding "${encoding}" is unknown. Common ones are utf-8, windows-1252, utf-16le and shift_jis.`);
  }
}

export async function joinPieces(path: string, pieces: AsyncIterable<Piece>): Promise<string> {
  let whole = "";
  for await (const { text } of pieces) {
    whole += text;
    if (whole.length > LIMITS.textLength) throw tooLong(nameOf(path), LIMITS.textLength);
  }
  return whole;
}

export const readText = (path: string, encoding?: string): Promise<string> =>
  joinPieces(path, readPieces(path, { encoding }));

/** After a crash the file is either as it was or complete. */
export async function replaceFile(path: string, content: string, mode?: number): Promise<void> {
  // A link stays a link: the file behind it is what gets replaced.
  const target = await realpath(path).catch(() => path);
  const draft = join(dirname(target), `.${basename(target)}.draft`);
  try {
    await rm(draft, { force: true });
    const file = await open(draft, "wx", mode);
    try {
      await file.writeFile(content);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, target);
  } catch (error) {
    throw fileError("write", path, error);
  }
}

function regularFile(path: string | number): BigIntStats | undefined {
  try {
    const stats = typeof path === "number" ? fstatSync(path, { bigint: true }) : statSync(path, { bigint: true });
    return stats.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}

/** Refuses an output (standard output, if there is no path) that is one of the inputs under any name. */
export function refuseOverwrite(output: string | undefined, inputs: readonly string[]): void {
  const written = regularFile(output ?? 1);
  if (!written) return;
  for (const input of inputs) {
    const read = regularFile(input === STDIN ? 0 : input);
    if (read?.ino === written.ino && read.dev === written.dev) {
      throw misuse(`${output ?? "Standard output"} is also an input (${nameOf(input)}). Write to another file.`);
    }
  }
}

/** Says now what would otherwise come out only after the model has done its work. */
export function checkWritable(path: string): void {
  try {
    const exists = existsSync(path);
    if (exists && statSync(path).isDirectory()) throw new Error("it is a folder");
    accessSync(exists ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw fileError("write", path, error);
  }
}

export function refuseDocument(path: string): void {
  if (!/\.(xlsx?|ods|docx?|odt|pdf|parquet|zip)$/i.test(path)) return;
  throw new SpanwiseError("INVALID_DATA", `${path} is not a text file. Export it as CSV, JSONL or plain text.`);
}
