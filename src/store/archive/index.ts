import { platform } from "#platform";
import type { ByteFile } from "../../bytes.ts";
import { SpanwiseError } from "../../errors.ts";
import { MANIFEST } from "../../model/manifest.ts";
import { memoryCache } from "../memory-cache.ts";
import { cachedFile, readIndex, writeIndex } from "../cached.ts";
import { topFolders } from "../paths.ts";
import { renamed } from "../ranges.ts";
import type { Checksum, Origin } from "../types.ts";
import { readerFor, unpack, type Unpacked } from "./unpack.ts";

/** A smaller archive is unpacked in memory each time, which is quick and needs no place to write. */
const CACHED_FROM_BYTES = 32 * 2 ** 20;
/** One of these is at the top of every kind of model. */
const MARKERS = [MANIFEST, "config.cfg", "spacy_config.json"];

/** The path, empty or ending in a slash, of the shallowest folder that holds a model. */
function modelRoot(archive: string, paths: Iterable<string>): string {
  const markers = [...paths].map((path) => path.split("/")).filter((parts) => MARKERS.includes(parts.at(-1)!));
  const depth = Math.min(...markers.map((parts) => parts.length));
  const shallowest = markers.filter((parts) => parts.length === depth);
  const roots = [...new Set(shallowest.map((parts) => [...parts.slice(0, -1), ""].join("/")))];
  if (roots.length === 1) return roots[0];
  if (roots.length === 0) {
    throw new SpanwiseError("MODEL_NOT_FOUND", `${archive} holds no model: it has none of ${MARKERS.join(", ")}.`);
  }
  throw new SpanwiseError(
    "INVALID_MODEL",
    `${archive} holds several models (${roots.join(", ")}). Unpack it, and give the folder of one.`,
  );
}

export async function archiveOrigin(archive: ByteFile, signal: AbortSignal | undefined): Promise<Origin> {
  const entries = await readerFor(archive);
  const cache = archive.size < CACHED_FROM_BYTES ? memoryCache() : await platform.cache();
  const digest = await platform.sha256(archive);
  const source = `archive:${digest}`;

  async function unpackAll(): Promise<Map<string, Unpacked>> {
    const files = await unpack(archive, entries(), { cache, draftKey: `unpack-${digest}`, signal });
    await writeIndex(cache, source, { files: [...files].map(([path, { checksum }]) => [path, checksum]) });
    return files;
  }

  const index = await readIndex<{ files: [string, Checksum][] }>(cache, source);
  let files = index
    ? new Map<string, Unpacked>(index.files.map(([path, checksum]) => [path, { checksum }]))
    : await unpackAll();
  const root = modelRoot(archive.name, files.keys());
  const name = `${archive.name}/${root}`.slice(0, -1);

  return {
    name,
    async open(path) {
      const entry = files.get(root + path);
      if (!entry) return undefined;
      let file = entry.file ?? (await cachedFile(cache, entry.checksum));
      if (!file) {
        files = await unpackAll();
        file = files.get(root + path)?.file;
      }
      return file && renamed(`${name}/${path}`, file);
    },
    async subfolders() {
      return topFolders(
        [...files.keys()].filter((path) => path.startsWith(root)).map((path) => path.slice(root.length)),
      );
    },
  };
}
