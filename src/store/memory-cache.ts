import { concatBytes, joinRanges, memoryFile, type ByteFile } from "../bytes.ts";
import { PIECE_BYTES, renamed } from "./ranges.ts";
import type { Cache } from "./types.ts";

export interface FileStore {
  get(key: string): Promise<ByteFile | undefined>;
  put(key: string, file: ByteFile): Promise<void>;
}

/**
 * Drafts are kept in memory, and without a store nothing outlasts them. They are not Blobs, because in a private
 * window Chromium makes those past its quota unreadable.
 */
export function memoryCache(store?: FileStore): Cache {
  return {
    get: async (key) => store?.get(key),
    async draft(key) {
      let parts: ByteFile[] = [];
      let chunks: Uint8Array[] = [];
      let size = 0;
      let joinedSize = 0;
      function joinChunks(): void {
        parts.push(memoryFile(key, concatBytes(chunks)));
        chunks = [];
        joinedSize = size;
      }
      async function peek(): Promise<ByteFile> {
        joinChunks();
        return renamed(key, joinRanges([...parts]));
      }
      async function clear(): Promise<void> {
        parts = [];
        chunks = [];
        size = joinedSize = 0;
      }
      return {
        get size() {
          return size;
        },
        async append(bytes) {
          chunks.push(bytes);
          size += bytes.length;
          if (size - joinedSize >= PIECE_BYTES) joinChunks();
        },
        async commit(finalKey) {
          const file = await peek();
          await store?.put(finalKey, file);
          return file;
        },
        peek,
        clear,
        suspend: clear,
        discard: clear,
      };
    },
  };
}
