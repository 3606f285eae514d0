import { platform } from "#platform";
import { memoryFile, refuseImpostor, type ByteFile } from "../bytes.ts";
import { SpanwiseError } from "../errors.ts";
import type { Checksum } from "./types.ts";

/** In hex. */
export function sha256(bytes: Uint8Array): Promise<string> {
  return platform.sha256(memoryFile("", bytes));
}

export async function verify(file: ByteFile, expected: Checksum): Promise<void> {
  let finding = `it has ${file.size} bytes, not ${expected.size}`;
  if (file.size === expected.size) {
    const digest = await platform.sha256(file);
    if (digest === expected.sha256) return;
    finding = `its SHA-256 is ${digest}, not ${expected.sha256}`;
  }
  await refuseImpostor(file);
  throw new SpanwiseError(
    "CHECKSUM_MISMATCH",
    `${file.name} is truncated, damaged or from another model: ${finding}. Download or convert the model again.`,
  );
}

export const hashText = (text: string) => sha256(new TextEncoder().encode(text));

export async function checksumOf(file: ByteFile): Promise<Checksum> {
  return { size: file.size, sha256: await platform.sha256(file) };
}

/** A digest names a file in the cache, so one from a manifest or a server must pass this first. */
export function isChecksum(value: Partial<Checksum> | null | undefined): value is Checksum {
  return Number.isSafeInteger(value?.size) && typeof value?.sha256 === "string" && /^[0-9a-f]{64}$/.test(value.sha256);
}
