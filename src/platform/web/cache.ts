import { memoryCache } from "../../store/memory-cache.ts";
import { blobFile, pieces, streamOf } from "../../store/ranges.ts";
import type { Cache } from "../../store/types.ts";

/** The Cache API may be absent, forbidden or full. The model then loads all the same, and is not kept. */
export async function browserCache(): Promise<Cache> {
  let cache: globalThis.Cache;
  try {
    cache = await caches.open("spanwise-v1");
  } catch {
    return memoryCache();
  }
  // Keys must be http URLs. This one is never requested.
  const urlOf = (key: string) => `https://spanwise.invalid/${key}`;
  return memoryCache({
    get: (key) =>
      cache
        .match(urlOf(key))
        .then(async (response) => response && blobFile(key, await response.blob()))
        .catch(() => undefined),
    put: (key, file) => cache.put(urlOf(key), new Response(streamOf(pieces(file)))).catch(() => {}),
  });
}
