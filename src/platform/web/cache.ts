import { blobCache } from "../../store/blob-cache.ts";
import type { Cache } from "../../store/types.ts";

/** The Cache API may be absent, forbidden or full. The model then loads all the same, and is not kept. */
export async function browserCache(): Promise<Cache> {
  let cache: globalThis.Cache;
  try {
    cache = await caches.open("spanwise-v1");
  } catch {
    return blobCache();
  }
  // Keys must be http URLs. This one is never requested.
  const urlOf = (key: string) => `https://spanwise.invalid/${key}`;
  return blobCache({
    get: (key) =>
      cache
        .match(urlOf(key))
        .then((response) => response?.blob())
        .catch(() => undefined),
    put: (key, blob) => cache.put(urlOf(key), new Response(blob)).catch(() => {}),
  });
}
