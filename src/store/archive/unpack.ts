import { refuseImpostor, type ByteFile } from "../../bytes.ts";
import { invalidModel, messageOf, SpanwiseError, throwIfAborted } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { withDraft } from "../cached.ts";
import { checksumOf } from "../checksum.ts";
import { checkPath } from "../paths.ts";
import { chunksOf, pieces, streamOf } from "../ranges.ts";
import type { Cache, Checksum } from "../types.ts";
import { COMPRESSED_PIECE_BYTES, gunzip, type Entry } from "./entry.ts";
import { tarEntries } from "./tar.ts";
import { zipEntries } from "./zip.ts";

export interface Unpacked {
  checksum: Checksum;
  file?: ByteFile;
}

/** Goes by the first bytes, since names are often wrong and servers may have gunzipped the file already. */
export async function readerFor(archive: ByteFile): Promise<() => AsyncGenerator<Entry>> {
  await refuseImpostor(archive);
  const head = String.fromCharCode(...(await archive.read(0, Math.min(archive.size, 262))));
  if (head.startsWith("PK")) return () => zipEntries(archive);
  if (head.startsWith("\x1f\x8b")) return () => tarEntries(gunzip(pieces(archive, COMPRESSED_PIECE_BYTES)));
  if (head.slice(257) === "ustar") return () => tarEntries(streamOf(pieces(archive)));
  throw new SpanwiseError(
    "INVALID_MODEL",
    `${archive.name} is not a wheel, zip or tar.gz. If it is one of a model's files, give the folder that holds it.`,
  );
}

function checkLimits(archive: ByteFile, entries: number, bytes: number): void {
  const maxBytes = Math.min(LIMITS.downloadBytes, Math.max(256 * 2 ** 20, LIMITS.archiveRatio * archive.size));
  if (entries <= LIMITS.archiveEntries && bytes <= maxBytes) return;
  const excess =
    bytes > maxBytes ? `unpacks to more than ${maxBytes} bytes` : `has more than ${LIMITS.archiveEntries} entries`;
  throw new SpanwiseError(
    "LIMIT_EXCEEDED",
    `${archive.name} ${excess}. Unpack the model yourself, and give its folder.`,
  );
}

/** Files land in the cache under their checksums: no entry's name ever becomes a path on the disk. */
export async function unpack(
  archive: ByteFile,
  entries: AsyncGenerator<Entry>,
  { cache, draftKey, signal }: { cache: Cache; draftKey: string; signal?: AbortSignal },
): Promise<Map<string, Unpacked>> {
  const store = (entry: Entry) =>
    withDraft(cache, draftKey, async (draft) => {
      for await (const chunk of chunksOf(entry.body())) {
        throwIfAborted(signal);
        if (draft.size + chunk.length > entry.size) throw new Error(`${entry.name} is longer than stated`);
        await draft.append(chunk);
      }
      if (draft.size < entry.size) throw new Error(`${entry.name} is shorter than stated`);
      const checksum = await checksumOf(await draft.peek());
      return { checksum, file: await draft.commit(checksum.sha256) };
    });

  const files = new Map<string, Unpacked>();
  let count = 0;
  let bytes = 0;
  try {
    for await (const entry of entries) {
      checkLimits(archive, ++count, (bytes += entry.size));
      // Some Windows tools write backslashes, and `tar -C folder .` starts every name with a dot.
      const path = entry.name.replaceAll("\\", "/").replace(/^(\.(\/|$))+|\/$/g, "");
      if (path !== "" || entry.kind !== "folder") checkPath(path, archive.name);
      if (entry.kind === "link") {
        throw new SpanwiseError(
          "INVALID_MODEL",
          `${archive.name} cannot be used: ${JSON.stringify(path)} is a link or a device, which could point outside ` +
            "the model's folder. Pack the files themselves (`tar --dereference --hard-dereference`).",
        );
      }
      if (entry.kind === "file") files.set(path, await store(entry));
    }
  } catch (error) {
    if (error instanceof SpanwiseError) throw error;
    const detail = messageOf(error) || messageOf((error as Error).cause); // Node's gunzip puts it in the cause.
    throw invalidModel(archive.name, `the archive is truncated, damaged or of an unsupported kind (${detail})`, error);
  }
  return files;
}
