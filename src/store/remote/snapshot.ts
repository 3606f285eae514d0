import { readIndex, writeIndex } from "../cached.ts";
import type { Cache } from "../types.ts";
import type { Receipt } from "./download.ts";

/** A hub repository at one commit. */
export interface Listing {
  commit: string;
  files: { path: string; size?: number; sha256?: string; gitId?: string }[];
}

interface Index {
  listing?: Listing;
  /** null stands for a file that the source does not have. */
  files: [path: string, receipt: Receipt | null][];
}

/**
 * Which files a remote source had at one time. Offline, they are all that is used, so two versions of a model
 * are never mixed; and until a new version is complete, the old one stays on record.
 */
export class Snapshot {
  readonly #cache: Cache;
  readonly #source: string;
  readonly #savedFiles: Map<string, Receipt | null>;
  readonly #files = new Map<string, Receipt | null>();
  readonly savedListing: Listing | undefined;
  listing: Listing | undefined;
  #isComplete = false;
  #written: string;

  static async read(cache: Cache, source: string): Promise<Snapshot> {
    return new Snapshot(cache, source, await readIndex<Index>(cache, source));
  }

  private constructor(cache: Cache, source: string, saved: Index | undefined) {
    this.#cache = cache;
    this.#source = source;
    this.#savedFiles = new Map(saved?.files);
    this.savedListing = saved?.listing;
    this.#written = JSON.stringify({ listing: saved?.listing, files: saved?.files });
  }

  /** Whether there is a record, and nothing seen since contradicts it. */
  get isCurrent(): boolean {
    if (this.#savedFiles.size === 0 || this.listing?.commit !== this.savedListing?.commit) return false;
    return [...this.#files].every(
      ([path, receipt]) => !this.#savedFiles.has(path) || this.#savedFiles.get(path)?.sha256 === receipt?.sha256,
    );
  }

  saved(path: string): Receipt | null | undefined {
    return this.#savedFiles.get(path);
  }

  note(path: string, receipt: Receipt | null): Promise<void> {
    this.#files.set(path, receipt);
    return this.#save();
  }

  complete(): Promise<void> {
    this.#isComplete = true;
    return this.#save();
  }

  async #save(): Promise<void> {
    const { isCurrent } = this;
    if (this.#savedFiles.size > 0 && !isCurrent && !this.#isComplete) return;
    const files = [...new Map([...(isCurrent ? this.#savedFiles : []), ...this.#files])];
    const index: Index = { listing: this.listing, files };
    // An unchanged index is not written, so a filled cache may be read-only.
    if (files.every(([, receipt]) => !receipt) || JSON.stringify(index) === this.#written) return;
    this.#written = JSON.stringify(index);
    await writeIndex(this.#cache, this.#source, index);
  }
}
