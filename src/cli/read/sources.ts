import { readdir, stat } from "node:fs/promises";
import { extname, join, resolve } from "node:path";
import { SpanwiseError } from "../../errors.ts";
import { fileError, refuseDocument, STDIN } from "../files.ts";
import { counted, say } from "../terminal.ts";
import { listNames } from "./row.ts";

export const INPUT_FORMATS = ["text", "lines", "csv", "tsv", "jsonl", "json"] as const;
export type InputFormat = (typeof INPUT_FORMATS)[number];

const BY_EXTENSION = new Map<string, InputFormat>([
  [".txt", "text"],
  [".text", "text"],
  [".md", "text"],
  [".csv", "csv"],
  [".tsv", "tsv"],
  [".tab", "tsv"],
  [".jsonl", "jsonl"],
  [".ndjson", "jsonl"],
  [".json", "json"],
]);

export const formatByName = (path: string): InputFormat | undefined =>
  BY_EXTENSION.get(extname(path.replace(/\.gz$/i, "")).toLowerCase());

export interface Source {
  path: string;
  /** Only a file that can be read twice has one; a pipe has none. */
  size?: number;
}

/** The files that the operands name. A folder gives its files in order of name, less hidden ones and our own. */
export async function listSources(
  operands: readonly string[],
  { anyExtension, earlierOutput }: { anyExtension: boolean; earlierOutput?: string },
): Promise<Source[]> {
  const sources: Source[] = [];
  for (const path of operands) {
    const stats = path === STDIN ? undefined : await statOf(path);
    if (!stats?.isDirectory()) {
      refuseDocument(path);
      sources.push({ path, size: stats?.isFile() ? stats.size : undefined });
      continue;
    }
    const before = sources.length;
    const others: string[] = [];
    for await (const file of walk(path)) {
      if (earlierOutput !== undefined && resolve(file.path) === resolve(earlierOutput)) continue;
      if (file.size !== undefined && (anyExtension || formatByName(file.path))) sources.push(file);
      else others.push(file.path);
    }
    if (others.length > 0) {
      const names = listNames(others.slice(0, 3)) + (others.length > 3 ? ", …" : "");
      say(`Leaving out ${counted(others.length, "file")} of other kinds (${names}). --input-format reads any name.`);
    }
    if (sources.length === before) {
      throw new SpanwiseError("FILE_ERROR", `${path} has no ${[...BY_EXTENSION.keys()].join(", ")} files.`);
    }
  }
  return sources;
}

/** Links to folders are not followed, as they can lead in a circle. */
export async function* walk(folder: string): AsyncGenerator<Source> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
    throw fileError("read", folder, error);
  });
  for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name.startsWith(".")) continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) {
      yield* walk(path);
    } else {
      const stats = await statOf(path);
      yield { path, size: stats.isFile() ? stats.size : undefined };
    }
  }
}

const statOf = (path: string) =>
  stat(path).catch((error) => {
    throw fileError("read", path, error);
  });
