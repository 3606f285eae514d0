import { once } from "node:events";
import { open, type FileHandle } from "node:fs/promises";
import { fileError } from "./files.ts";
import { printable } from "./terminal.ts";

export interface Output {
  write(text: string): Promise<void>;
  /** Writes the last text, which completes the output. */
  finish(tail?: string): Promise<void>;
  /** Call in any case. */
  close(): Promise<void>;
}

/** The file, or standard output without one. A file is left as it was until there is something to write. */
export function openOutput(path: string | undefined): Output {
  if (path === undefined) return { write: writeStdout, finish: writeStdout, async close() {} };
  let file: FileHandle | undefined;
  async function write(text = "") {
    try {
      file ??= await open(path!, "w");
      await file.writeFile(text);
    } catch (error) {
      throw fileError("write", path!, error);
    }
  }
  return { write, finish: write, close: async () => file?.close() };
}

async function writeStdout(text = ""): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

/** Users' text as it may go to this output: unchanged, unless a terminal would obey it. */
export const safeFor = (path: string | undefined, text: string): string =>
  path === undefined && process.stdout.isTTY ? printable(text) : text;
