import { createCipheriv } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { digest } from "./mock-hub.ts";

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "spanwise-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Bytes that do not compress, the same for the same seed. */
export const noise = (size, seed = 0) =>
  createCipheriv("aes-128-ctr", Buffer.alloc(16, seed), Buffer.alloc(16)).update(Buffer.alloc(size));

export const checksum = (bytes) => ({ size: bytes.length, sha256: digest(bytes) });

export const contents = async (file) => Buffer.from(await file.read(0, file.size));

export const failure = (code, message) => ({ name: "SpanwiseError", code, message: expect.stringMatching(message) });
