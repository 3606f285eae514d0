import { type ByteFile, refuseImpostor } from "../bytes.ts";
import { invalidModel, messageOf, SpanwiseError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Folder } from "../store/types.ts";

/** The part of a folder that the importers read from. */
export type Files = Pick<Folder, "name" | "open">;

export function subfolder(files: Files, path: string): Files {
  return { name: `${files.name.replace(/[/\\]$/, "")}/${path}`, open: (inner) => files.open(`${path}/${inner}`) };
}

export async function optionalFile(files: Files, path: string): Promise<ByteFile | undefined> {
  const file = await files.open(path);
  if (file) await refuseImpostor(file);
  return file;
}

export async function requiredFile(files: Files, path: string): Promise<ByteFile> {
  const file = await optionalFile(files, path);
  if (!file) throw invalidModel(files.name, `${path} is missing`);
  return file;
}

export function checkTableSize(file: ByteFile, size = file.size): void {
  if (size <= LIMITS.tableBytes) return;
  const message = `${file.name} holds a table of ${size} bytes, and the limit is ${LIMITS.tableBytes}.`;
  throw new SpanwiseError("LIMIT_EXCEEDED", message);
}

export async function readWhole(file: ByteFile): Promise<Uint8Array> {
  checkTableSize(file);
  return file.read(0, file.size);
}

export async function readText(file: ByteFile): Promise<string> {
  return new TextDecoder().decode(await readWhole(file));
}

export function parseJsonObject(text: string, file: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw invalidModel(file, `it is not valid JSON (${messageOf(error)})`, error);
  }
  if (!isRecord(value)) throw invalidModel(file, "it does not hold a JSON object");
  return value;
}

export async function readJsonObject(file: ByteFile): Promise<Record<string, unknown>> {
  return parseJsonObject(await readText(file), file.name);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

export function isStrings(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** For a sound model that uses something which would change its entities if it were passed over. */
export function unsupportedModel(file: string, feature: string, advice: string): SpanwiseError {
  return new SpanwiseError("UNSUPPORTED_MODEL", `${file} uses ${feature}, which spanwise cannot run. ${advice}`);
}
