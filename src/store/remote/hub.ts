import { platform } from "#platform";
import { SpanwiseError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { memoryCache } from "../memory-cache.ts";
import { checkPath, isInside } from "../paths.ts";
import type { Origin } from "../types.ts";
import { download, isUnreachable } from "./download.ts";
import { notCached, remoteOrigin } from "./folder.ts";
import { downloadFailed, type Target } from "./request.ts";
import { Snapshot, type Listing } from "./snapshot.ts";
import { encodePath, parseWebUrl } from "./url.ts";

interface ModelInfo {
  sha: string;
  siblings: { rfilename: string; blobId?: string; lfs?: { size: number; sha256: string } }[];
}

const isCommit = (revision: unknown) => typeof revision === "string" && /^[0-9a-f]{40}$/.test(revision);

function parseSource(source: string): { repo: string; revision: string } {
  const [, repo, revision = "main"] = /^hf:(?:\/\/)?(\w[\w.-]*\/\w[\w.-]*)(?:@(.+))?$/i.exec(source) ?? [];
  if (repo && isInside(revision)) return { repo, revision };
  throw new SpanwiseError("INVALID_OPTION", `${JSON.stringify(source)} is not of the form hf:owner/name[@revision].`);
}

function readToken(): string | undefined {
  const token = platform.env("HF_TOKEN")?.trim();
  // `fetch` would refuse such a header too, but quote it in its error.
  if (token && /[^!-~]/.test(token))
    throw new SpanwiseError("INVALID_OPTION", "HF_TOKEN holds characters that no token has.");
  return token;
}

/** Gives undefined for a mirror that serves only files. */
async function fetchListing(target: Target, quick: boolean, signal?: AbortSignal): Promise<Listing | undefined> {
  const file = (await download({ ...target, cache: memoryCache(), quick, signal, report() {} }))?.file;
  if (!file) return undefined;
  let listing: Listing;
  try {
    const info: ModelInfo = JSON.parse(
      new TextDecoder().decode(await file.read(0, Math.min(file.size, LIMITS.tableBytes))),
    );
    if (!isCommit(info.sha)) throw new Error("It names no commit.");
    // The git id of a file in LFS is that of its pointer.
    const files = info.siblings.map(({ rfilename: path, blobId, lfs }) =>
      lfs ? { path, size: lfs.size, sha256: lfs.sha256 } : { path, gitId: blobId },
    );
    listing = { commit: info.sha, files };
  } catch (cause) {
    throw downloadFailed(target.url, "the answer is not a list of files. Check HF_ENDPOINT", cause);
  }
  for (const { path } of listing.files) checkPath(path, file.name);
  return listing;
}

export async function hubOrigin(source: string, signal: AbortSignal | undefined): Promise<Origin> {
  const { repo, revision } = parseSource(source);
  const endpoint = parseWebUrl(platform.env("HF_ENDPOINT") ?? "https://huggingface.co", "HF_ENDPOINT");
  const hub = { origin: endpoint.origin, token: readToken() };
  const base = endpoint.origin + endpoint.pathname.replace(/\/+$/, "");
  const cache = await platform.cache();
  const snapshot = await Snapshot.read(cache, `${base}/${repo}@${revision}`);
  const isOffline = /^(1|on|yes|true)$/i.test(platform.env("HF_HUB_OFFLINE") ?? "");

  snapshot.listing = snapshot.savedListing;
  const isCached = snapshot.isCurrent;
  if (isOffline && !isCached) throw notCached(source);
  let isReachable = true;
  if (!isOffline && !(isCached && isCommit(revision))) {
    const url = new URL(`${base}/api/models/${repo}/revision/${encodeURIComponent(revision)}?blobs=true`);
    try {
      snapshot.listing = await fetchListing({ url, hub }, isCached, signal);
    } catch (error) {
      if (!isCached || !isUnreachable(error)) throw error;
      isReachable = false;
    }
  }

  // All files come from one commit, even if the branch moves meanwhile.
  const at = snapshot.listing?.commit ?? revision;
  return remoteOrigin({
    name: source,
    cache,
    snapshot,
    mode: isOffline ? "offline" : isCommit(at) || !isReachable ? "trust" : "check",
    target: (path) => ({ hub, url: new URL(`${base}/${repo}/resolve/${encodeURIComponent(at)}/${encodePath(path)}`) }),
  });
}
