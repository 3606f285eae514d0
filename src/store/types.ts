import type { ByteFile } from "../bytes.ts";

/** Where a model's files come from. See docs/models.md. */
export type ModelSource = string | URL | FileReader | ArchiveBytes;

/** A wheel, zip or tar.gz that holds a model. */
export type ArchiveBytes = Uint8Array | ArrayBuffer | Blob;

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
  /**
   * Says that the files make a model, and that all were opened or announced. Only then does a new version of a
   * downloaded model take the old one's place for offline use.
   */
  accept?(): Promise<void>;
}

export interface Transfer {
  expected?: Checksum;
  signal?: AbortSignal;
  /** How much of a file has arrived, and its size if that is known. */
  report(loaded: number, size?: number): void;
}

/** One kind of source. `openFolder` adds the checks of names, the checksums and the progress. */
export interface Origin {
  readonly name: string;
  /** Whether `open` itself holds a file to `expected`, as it must if it would fetch a bad one again. */
  readonly verifies?: boolean;
  open(path: string, transfer: Transfer): Promise<ByteFile | undefined>;
  subfolders?(): Promise<string[]>;
  /** Called once the folder is accepted and every announced file has been opened. */
  complete?(): Promise<void>;
}

/** Files by key. A key has only letters, digits and hyphens. An entry is there whole or not at all. */
export interface Cache {
  get(key: string): Promise<ByteFile | undefined>;
  /** Starts an entry. With `resume`, it holds what an earlier, unfinished draft of that key had got. */
  draft(key: string, resume: boolean): Promise<Draft>;
}

/** An entry that is being written, and that no one else sees. It ends with `commit`, `suspend` or `discard`. */
export interface Draft {
  readonly size: number;
  append(bytes: Uint8Array): Promise<void>;
  clear(): Promise<void>;
  /** What has been written so far. */
  peek(): Promise<ByteFile>;
  /** Stores it under `key`, which may differ from the draft's. */
  commit(key: string): Promise<ByteFile>;
  /** Leaves it for a later draft to resume, where the cache can. */
  suspend(): Promise<void>;
  discard(): Promise<void>;
}
