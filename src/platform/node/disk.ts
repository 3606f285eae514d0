import { Buffer } from "node:buffer";
import { closeSync, fstatSync, openSync, read, statSync, type Stats } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { checkRange, type ByteFile } from "../../bytes.ts";
import { messageOf, SpanwiseError } from "../../errors.ts";
import { MANIFEST } from "../../model/manifest.ts";
import { PIECE_BYTES } from "../../store/ranges.ts";
import type { Origin } from "../../store/types.ts";

const readInto = promisify(read);

export const errorCode = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code;

export function fileError(verb: "read" | "write", path: string, cause: unknown, advice = ""): SpanwiseError {
  if (cause instanceof SpanwiseError) return cause;
  const finding = errorCode(cause) === "ENOSPC" ? "the disk is full" : messageOf(cause);
  return new SpanwiseError("FILE_ERROR", `Cannot ${verb} ${path}: ${finding}. ${advice}`.trim(), { cause });
}

export function statIfThere(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw fileError("read", path, error);
  }
}

/** Holds no descriptor between reads, so there is nothing to close. */
export class DiskFile implements ByteFile {
  readonly name: string;
  readonly size: number;
  readonly #modified: number | undefined;

  /** With `modified`, a read fails once the file has changed, since its checksum then says nothing. */
  constructor(path: string, size: number, modified?: number) {
    this.name = path;
    this.size = size;
    this.#modified = modified;
  }

  async read(offset: number, length: number): Promise<Uint8Array> {
    checkRange(this, offset, length);
    return this.#fill(new Uint8Array(Buffer.allocUnsafeSlow(length).buffer, 0, length), offset);
  }

  /** The whole file through one buffer: a piece is good until the next is asked for. */
  async *scan(): AsyncGenerator<Uint8Array> {
    const buffer = new Uint8Array(Math.min(this.size, PIECE_BYTES));
    for (let at = 0; at < this.size; at += buffer.length) yield this.#fill(buffer.subarray(0, this.size - at), at);
  }

  async #fill(target: Uint8Array, offset: number): Promise<Uint8Array> {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(this.name, "r");
      for (let at = 0; at < target.length;) {
        const { bytesRead } = await readInto(
          descriptor,
          target,
          at,
          Math.min(target.length - at, 2 ** 30),
          offset + at,
        );
        if (bytesRead === 0) throw new Error("it got shorter while it was being read");
        at += bytesRead;
      }
      if (this.#modified !== undefined && fstatSync(descriptor).mtimeMs !== this.#modified) {
        throw new Error("it changed while it was being read");
      }
      return target;
    } catch (error) {
      throw fileError("read", this.name, error);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }
}

export function diskFolder(root: string): Origin {
  return {
    name: root,
    async open(name) {
      const path = join(root, name);
      const stats = statIfThere(path);
      return stats?.isFile() ? new DiskFile(path, stats.size, stats.mtimeMs) : undefined;
    },
    async subfolders() {
      const names = await readdir(root).catch((error: unknown) => {
        throw fileError("read", root, error);
      });
      return names.filter((name) => statIfThere(join(root, name))?.isDirectory()).sort();
    },
  };
}

function pathOf(source: string): string {
  if (!/^file:/i.test(source)) return resolve(source);
  try {
    return resolve(fileURLToPath(source));
  } catch (error) {
    throw fileError("read", source, error);
  }
}

export async function locate(source: string): Promise<{ folder: Origin } | { file: ByteFile }> {
  const path = pathOf(source);
  const stats = statIfThere(path);
  if (stats?.isDirectory()) return { folder: diskFolder(path) };
  if (stats?.isFile()) {
    if (basename(path) === MANIFEST) return { folder: diskFolder(dirname(path)) };
    return { file: new DiskFile(path, stats.size, stats.mtimeMs) };
  }
  const isSpacyName = /^[a-z]{2,3}_[a-z]+_[a-z]+_(sm|md|lg|trf)$/.test(source);
  const repo = isSpacyName ? `spacy/${source}` : /^[\w-]+\/[\w.-]+$/.exec(source)?.[0];
  const advice = repo
    ? `If you mean the one on Hugging Face, write "hf:${repo}".`
    : "Give a folder, an archive or a URL.";
  throw new SpanwiseError("MODEL_NOT_FOUND", `There is no model at ${path}. ${advice}`);
}
