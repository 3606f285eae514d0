import type { ByteFile } from "../bytes.ts";

/** Where a model's files come from. See docs/models.md. */
export type ModelSource = string | URL | FileReader;

/** Gives a file's bytes from its name within the model, or nothing if the model has no such file. */
export type FileReader = (
  name: string,
) => Uint8Array | ArrayBuffer | null | undefined | Promise<Uint8Array | ArrayBuffer | null | undefined>;

export interface Progress {
  /** The file that is being fetched or read. */
  file: string;
  /** Bytes so far, over all files. Never goes backwards, and ends at `total`. */
  loaded: number;
  /** The bytes known of so far; it may grow. */
  total: number;
}

export interface SourceOptions {
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

export interface Checksum {
  size: number;
  sha256: string;
}

/** A model's files, wherever they are. */
export interface Folder {
  /** The path or URL that messages show. */
  readonly name: string;
  /**
   * Opens the file at a relative, slash-separated path, or gives undefined if there is none. With `expected`,
   * no byte is handed out unless the whole file matches. Keeps no hold on the bytes once the caller lets go.
   */
  open(path: string, expected?: Checksum): Promise<ByteFile | undefined>;
  /** The names of the folders directly inside, where the source can list them. */
  subfolders(): Promise<string[]>;
  /** Announces the files that are about to be opened, so that progress has a total. */
  expect(files: readonly Checksum[]): void;
}
