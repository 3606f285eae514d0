// What the cache holds: files under their SHA-256, and small JSON indexes that say which files make a source.
import type { ByteFile } from "../bytes.ts";
import { checksumOf, hashText, isChecksum } from "./checksum.ts";
import type { Cache, Checksum, Draft } from "./types.ts";

/** The cached file, if it is there and still matches. */
export async function cachedFile(cache: Cache, checksum: Checksum): Promise<ByteFile | undefined> {
  const file = isChecksum(checksum) ? await cache.get(checksum.sha256) : undefined;
  return file?.size === checksum.size && (await checksumOf(file)).sha256 === checksum.sha256 ? file : undefined;
}

const indexKey = async (source: string) => `index-${await hashText(source)}`;

/** A damaged index counts as none. */
export async function readIndex<T extends { files: object }>(cache: Cache, source: string): Promise<T | undefined> {
  const file = await cache.get(await indexKey(source));
  if (!file) return undefined;
  try {
    const index = JSON.parse(new TextDecoder().decode(await file.read(0, file.size)));
    return index.source === source && Array.isArray(index.files) ? index : undefined;
  } catch {
    return undefined;
  }
}

export async function writeIndex(cache: Cache, source: string, index: { files: object }): Promise<void> {
  const key = await indexKey(source);
  await withDraft(cache, key, async (draft) => {
    await draft.append(new TextEncoder().encode(JSON.stringify({ source, ...index })));
    await draft.commit(key);
  });
}

/** Gives `write` an empty draft to commit, and leaves nothing behind if that fails. */
export async function withDraft<T>(cache: Cache, key: string, write: (draft: Draft) => Promise<T>): Promise<T> {
  const draft = await cache.draft(key, false);
  try {
    return await write(draft);
  } catch (error) {
    await draft.discard();
    throw error;
  }
}
