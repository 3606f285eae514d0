import { SpanwiseError } from "../../errors.ts";
import { cachedFile } from "../cached.ts";
import { isChecksum } from "../checksum.ts";
import { topFolders } from "../paths.ts";
import { renamed } from "../ranges.ts";
import type { Cache, Origin, Transfer } from "../types.ts";
import { download, isUnreachable, type Delivery, type Receipt } from "./download.ts";
import { shown, type Target } from "./request.ts";
import type { Snapshot } from "./snapshot.ts";

export interface Remote {
  name: string;
  cache: Cache;
  snapshot: Snapshot;
  target(path: string): Target;
  /**
   * "check" asks the server whether a file without a checksum has changed. "trust" takes the snapshot's word,
   * and fetches only what the cache lacks. "offline" makes no request.
   */
  mode: "check" | "trust" | "offline";
}

export function notCached(what: string): SpanwiseError {
  return new SpanwiseError(
    "MODEL_NOT_FOUND",
    `${what} is not in the cache, or is damaged there, and HF_HUB_OFFLINE is set. Unset it and run \`spanwise pull\`.`,
  );
}

export function remoteOrigin({ name, cache, snapshot, target, mode }: Remote): Origin {
  const listed = snapshot.listing && new Map(snapshot.listing.files.map((file) => [file.path, file]));

  async function obtain(path: string, transfer: Transfer): Promise<Delivery | undefined> {
    const listing = listed?.get(path);
    if (listed && !listing) return undefined;
    const saved = snapshot.saved(path);
    const trusted = mode !== "check" && snapshot.isCurrent ? saved : undefined;
    if (trusted === null && !transfer.expected) return undefined;

    const file = target(path);
    const expected =
      transfer.expected ?? (isChecksum(listing) ? { size: listing.size, sha256: listing.sha256 } : undefined);
    const known: Receipt | null | undefined = expected ?? trusted;
    const cached = known && (await cachedFile(cache, known));
    if (cached)
      return { file: renamed(shown(file.url), cached), receipt: saved?.sha256 === known.sha256 ? saved : known };
    if (mode === "offline") throw notCached(`${name}/${path}`);

    const quick = mode === "check" && !expected && saved !== undefined && snapshot.isCurrent;
    try {
      return await download({
        ...file,
        ...transfer,
        cache,
        expected,
        quick,
        gitId: listing?.gitId,
        previous: saved ?? undefined,
      });
    } catch (error) {
      if (!quick || !isUnreachable(error)) throw error;
      mode = "trust";
      return obtain(path, transfer);
    }
  }

  return {
    name,
    verifies: true,
    async open(path, transfer) {
      const delivery = await obtain(path, transfer);
      await snapshot.note(path, delivery?.receipt ?? null);
      return delivery?.file;
    },
    subfolders: async () => topFolders(listed?.keys() ?? []),
    complete: () => snapshot.complete(),
  };
}
