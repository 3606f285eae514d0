import { blobFile, PIECE_BYTES } from "./ranges.ts";
import type { Cache } from "./types.ts";

export interface BlobStore {
  get(key: string): Promise<Blob | undefined>;
  put(key: string, blob: Blob): Promise<void>;
}

/** Drafts are Blobs, which a browser moves to its disk when they are large. Without a store, nothing is kept. */
export function blobCache(store?: BlobStore): Cache {
  return {
    async get(key) {
      const blob = await store?.get(key);
      return blob && blobFile(key, blob);
    },
    async draft(key) {
      let blobs: Blob[] = [];
      let chunks: BlobPart[] = [];
      let size = 0;
      let flushed = 0;
      function flush(): Blob[] {
        blobs.push(new Blob(chunks));
        chunks = [];
        flushed = size;
        return blobs;
      }
      async function clear(): Promise<void> {
        blobs = [];
        chunks = [];
        size = flushed = 0;
      }
      return {
        get size() {
          return size;
        },
        async append(bytes) {
          chunks.push(bytes as Uint8Array<ArrayBuffer>);
          size += bytes.length;
          if (size - flushed >= 8 * PIECE_BYTES) flush();
        },
        peek: async () => blobFile(key, new Blob(flush())),
        async commit(finalKey) {
          const blob = new Blob(flush());
          await store?.put(finalKey, blob);
          return blobFile(finalKey, blob);
        },
        clear,
        suspend: clear,
        discard: clear,
      };
    },
  };
}
