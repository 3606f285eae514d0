import type { ByteRange } from "../../bytes.ts";
import { SpanwiseError } from "../../errors.ts";
import { pieces } from "../../store/ranges.ts";
import { detectRelaxedSimd } from "../relaxed-simd.ts";
import type { Platform } from "../types.ts";

const WHOLE_DIGEST_BYTES = 64 * 2 ** 20;

/** Web Crypto is much faster, but takes a file only whole, and a page served over plain HTTP does not have it. */
async function sha256(bytes: ByteRange): Promise<string> {
  let digest: Uint8Array;
  if (bytes.size <= WHOLE_DIGEST_BYTES && crypto.subtle) {
    const whole = await bytes.read(0, bytes.size);
    const unshared = whole.buffer instanceof ArrayBuffer ? (whole as Uint8Array<ArrayBuffer>) : whole.slice();
    digest = new Uint8Array(await crypto.subtle.digest("SHA-256", unshared));
  } else {
    const hash = (await import("@noble/hashes/sha2.js")).sha256.create();
    for await (const piece of pieces(bytes)) hash.update(piece);
    digest = hash.digest();
  }
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** What browsers and edge workers share. */
export const common = {
  hasRelaxedSimd: detectRelaxedSimd(),
  sha256,
  env: () => undefined,
  async writeFolder() {
    throw new SpanwiseError("UNSUPPORTED_RUNTIME", "Saving a model needs a disk. Do it on Node, Deno or Bun.");
  },
} satisfies Partial<Platform>;
