import { createTarDecoder } from "modern-tar";
import { chunksOf } from "../ranges.ts";
import type { Entry } from "./entry.ts";

export async function* tarEntries(tar: ReadableStream<Uint8Array>): AsyncGenerator<Entry> {
  for await (const { header, body } of chunksOf(tar.pipeThrough(createTarDecoder({ strict: true })))) {
    const kind = header.type === "file" ? "file" : header.type === "directory" ? "folder" : "link";
    if (kind === "folder") await body.cancel();
    yield { name: header.name, kind, size: header.size, body: () => body };
  }
}
