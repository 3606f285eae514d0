import { refuseImpostor, type ByteFile } from "../../bytes.ts";
import { SpanwiseError, throwIfAborted } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { cachedFile } from "../cached.ts";
import { checksumOf, hashText, isChecksum } from "../checksum.ts";
import { PIECE_BYTES, pieces, renamed } from "../ranges.ts";
import type { Cache, Checksum, Draft, Transfer } from "../types.ts";
import { downloadFailed, Interruption, request, shown, type Answer, type Target } from "./request.ts";
import { hasFile } from "./status.ts";

/** Tries in a row that bring no new byte. */
const TRIES = 4;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60_000;
const SILENCE_MS = 30_000;
const QUICK_SILENCE_MS = 5000;

/** A file as it was once downloaded. */
export interface Receipt extends Checksum {
  /** The server's word for this version of the file. */
  version?: string;
}

export interface Order extends Target, Transfer {
  cache: Cache;
  /** The SHA-1 by which git knows the file. */
  gitId?: string;
  /** Is used, if the server still has the same version. */
  previous?: Receipt;
  /** Tries once and briefly, for a caller who has a cached copy to fall back on. */
  quick?: boolean;
}

export interface Delivery {
  file: ByteFile;
  receipt: Receipt;
}

/** Fetches a file into the cache, or gives undefined if the server has none. Only a whole, checked file lands. */
export const download = (order: Order): Promise<Delivery | undefined> => new Download(order).run();

export const isUnreachable = (error: unknown) => error instanceof SpanwiseError && error.cause instanceof Interruption;

function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", wake);
    function wake(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    }
  });
}

/** What an answer's headers say of the whole file. `from` is where its body starts. */
function describe({ status, headers, hubHeaders }: Answer, asked: number) {
  const range = /^bytes (\d+)-\d+\/(\d+)/.exec(headers.get("content-range") ?? "");
  // A browser may hide Content-Range.
  const from = status === 206 ? Number(range?.[1] ?? asked) : 0;
  const isEncoded = (headers.get("content-encoding") ?? "identity") !== "identity";
  const length = isEncoded ? null : headers.get("content-length");
  const size = range ? Number(range[2]) : length === null ? undefined : from + Number(length);
  // A date is good to the second only, so a small file without an ETag is simply fetched again.
  const date = size !== undefined && size > PIECE_BYTES ? headers.get("last-modified") : null;
  const tag = headers.get("etag") ?? date;
  const linked = {
    sha256: hubHeaders.get("x-linked-etag")?.replace(/^W\/|"/g, ""),
    size: Number(hubHeaders.get("x-linked-size") ?? size),
  };
  return { from, size, version: tag ? `${tag} ${size}` : undefined, linked: isChecksum(linked) ? linked : undefined };
}

async function gitIdOf(file: ByteFile): Promise<string> {
  const [{ sha1 }, { bytesToHex }] = await Promise.all([
    import("@noble/hashes/legacy.js"),
    import("@noble/hashes/utils.js"),
  ]);
  const hash = sha1.create().update(new TextEncoder().encode(`blob ${file.size}\0`));
  for await (const piece of pieces(file)) hash.update(piece);
  return bytesToHex(hash.digest());
}

class Download {
  readonly #order: Order;
  readonly #name: string;
  #draft: Draft | undefined;
  /** Names the version of the file that the draft holds the start of. Without one, it cannot be resumed. */
  #key: string | undefined;
  #mostBytes = 0;
  #hasMismatched = false;

  constructor(order: Order) {
    this.#order = order;
    this.#name = shown(order.url);
  }

  async run(): Promise<Delivery | undefined> {
    try {
      const delivery = await this.#retry();
      await this.#draft?.discard();
      return delivery && { ...delivery, file: renamed(this.#name, delivery.file) };
    } catch (error) {
      const isResumable = isUnreachable(error) || this.#order.signal?.aborted;
      await (isResumable && this.#key ? this.#draft?.suspend() : this.#draft?.discard());
      throw error;
    }
  }

  async #retry(): Promise<Delivery | undefined> {
    const { url, quick, signal, expected } = this.#order;
    if (expected) {
      this.#checkSize(expected.size);
      await this.#startDraft(expected.sha256);
    }
    for (let failures = 0; ;) {
      const before = this.#mostBytes;
      try {
        return await this.#attempt();
      } catch (error) {
        if (!(error instanceof Interruption)) throw error;
        failures = this.#key && this.#mostBytes > before ? 1 : failures + 1;
        if (quick || failures === TRIES || error.waitMs > LONGEST_PAUSE_MS) {
          const when = error.waitMs > 0 ? `in ${Math.ceil(error.waitMs / 1000)} s` : "later";
          throw downloadFailed(url, `${error.message}. Try again ${when}`, error);
        }
        await pause(Math.max(error.waitMs, FIRST_PAUSE_MS * 2 ** (failures - 1)), signal);
      }
    }
  }

  async #attempt(canAskAgain = true): Promise<Delivery | undefined> {
    const { cache, previous, quick, signal } = this.#order;
    if (!this.#key) await this.#draft?.clear();
    const asked = this.#draft?.size ?? 0;
    const answer = await request(this.#order, asked, quick ? QUICK_SILENCE_MS : SILENCE_MS, signal);
    const askAgain = () => {
      if (!canAskAgain) throw new Interruption("the server sent another part of the file than was asked for");
      answer.close();
      return this.#attempt(false);
    };
    try {
      if (answer.status === 416 && asked > 0) {
        await this.#draft!.clear();
        return await askAgain();
      }
      if (!hasFile(answer, this.#order)) return undefined;
      const { from, size, version, linked } = describe(answer, asked);
      const expected = this.#order.expected ?? linked;

      // Without a size to go by, the earlier copy may have been cut short.
      const isUnchanged = version !== undefined && previous?.version === version && previous.size === size;
      const known = this.#order.expected ? undefined : (linked ?? (isUnchanged ? previous : undefined));
      const cached = known && (await cachedFile(cache, known));
      if (cached) return { file: cached, receipt: { ...known, version } };

      this.#checkSize(size ?? 0);
      const key = expected?.sha256 ?? (version && (await hashText(`${this.#name} ${version}`)));
      const isNewDraft = !this.#draft || key !== this.#key;
      const draft = isNewDraft ? await this.#startDraft(key) : this.#draft!;
      if (from !== draft.size) {
        if (isNewDraft && draft.size > 0 && canAskAgain) return await askAgain();
        await draft.clear();
        if (from > 0) return await askAgain();
      }
      await this.#receive(answer, draft, expected?.size ?? size, expected?.size);
      if (size !== undefined && draft.size < size && (!expected || draft.size < expected.size)) {
        throw new Interruption(`the connection ended after ${draft.size} of ${size} bytes`);
      }
      const checksum = await this.#check(draft, expected, size !== undefined);
      const file = await draft.commit(checksum.sha256);
      this.#draft = undefined;
      return { file, receipt: { ...checksum, version } };
    } finally {
      answer.close();
    }
  }

  async #startDraft(key: string | undefined): Promise<Draft> {
    await this.#draft?.discard();
    this.#key = key;
    this.#draft = await this.#order.cache.draft(key ?? (await hashText(this.#name)), key !== undefined);
    return this.#draft;
  }

  async #receive(answer: Answer, draft: Draft, size: number | undefined, maxSize = Infinity): Promise<void> {
    for await (const chunk of answer.body()) {
      await draft.append(chunk);
      if (draft.size > maxSize) return; // It is the wrong file, and may be endless.
      this.#checkSize(draft.size);
      this.#mostBytes = Math.max(this.#mostBytes, draft.size);
      this.#order.report(draft.size, size);
      throwIfAborted(this.#order.signal);
    }
  }

  async #check(draft: Draft, expected: Checksum | undefined, isKnownWhole: boolean): Promise<Checksum> {
    const file = await draft.peek();
    if (file.size > 0) await refuseImpostor(renamed(this.#name, file));
    if (expected && file.size < expected.size && !isKnownWhole) {
      throw new Interruption(`the connection ended after ${file.size} of ${expected.size} bytes`);
    }
    const checksum = await checksumOf(file);
    let finding: string;
    if (expected && expected.size !== file.size) finding = `its size is not ${expected.size} bytes`;
    else if (expected && expected.sha256 !== checksum.sha256)
      finding = `its SHA-256 is ${checksum.sha256}, not ${expected.sha256}`;
    else if (!expected && this.#order.gitId && this.#order.gitId !== (await gitIdOf(file)))
      finding = `its git id is not ${this.#order.gitId}`;
    else return checksum;

    const message = `${this.#name} does not match its checksum: ${finding}. The server's copy is damaged or was replaced.`;
    if (this.#hasMismatched) throw new SpanwiseError("CHECKSUM_MISMATCH", message);
    // The fault may lie in a resumed part or on the way, so the file gets one more try from its start.
    this.#hasMismatched = true;
    await draft.clear();
    throw new Interruption(finding);
  }

  #checkSize(size: number): void {
    if (size <= LIMITS.downloadBytes) return;
    throw new SpanwiseError(
      "LIMIT_EXCEEDED",
      `${this.#name} is larger than ${LIMITS.downloadBytes} bytes, the most for a download.`,
    );
  }
}
