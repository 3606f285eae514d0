import type { Checksum, Progress } from "./types.ts";

export interface Gauge {
  report(loaded: number, size?: number): void;
  /** Takes the file's real size, or nothing if there was no such file. */
  finish(size: number | undefined): void;
}

/** Sums the progress of a model's files. A file that is fetched again, or opened twice, counts once. */
export class Meter {
  readonly #onProgress: ((progress: Progress) => void) | undefined;
  readonly #files = new Map<string, { loaded: number; size: number; isOpened: boolean }>();

  constructor(onProgress?: (progress: Progress) => void) {
    this.#onProgress = onProgress;
  }

  /** Whether every file that was announced has been opened. */
  get isDone(): boolean {
    return [...this.#files.values()].every((entry) => entry.isOpened);
  }

  expect(files: readonly Checksum[]): void {
    for (const { sha256, size } of files) this.#entry(sha256, size);
  }

  track(file: string, expected?: Checksum): Gauge {
    const entry = this.#entry(expected?.sha256 ?? `/${file}`, expected?.size ?? 0);
    const report = (loaded: number, size = entry.size) => {
      entry.loaded = Math.max(entry.loaded, loaded);
      entry.size = Math.max(entry.loaded, size);
      const progress = { file, loaded: 0, total: 0 };
      for (const each of this.#files.values()) {
        progress.loaded += each.loaded;
        progress.total += each.size;
      }
      // Without this, the caller's `loaded / total` could be NaN.
      if (progress.total > 0) this.#onProgress?.(progress);
    };
    return {
      report,
      finish(size) {
        entry.isOpened = size !== undefined || !expected;
        if (size !== undefined) report(size, size);
      },
    };
  }

  #entry(key: string, size: number) {
    if (!this.#files.has(key)) this.#files.set(key, { loaded: 0, size, isOpened: false });
    return this.#files.get(key)!;
  }
}
