import { assets } from "spanwise:asset-urls";
import { memoryFile, type ByteFile } from "../../bytes.ts";
import { messageOf, SpanwiseError, throwIfAborted } from "../../errors.ts";
import { chunksOf } from "../../store/ranges.ts";
import type { Transfer } from "../../store/types.ts";

/** No file of the package starts with it. */
const LESS_THAN = 0x3c;

/** Fetches one of the package's own files from where the bundler put it. The browser's HTTP cache keeps it. */
export async function fetchAsset(path: string, transfer?: Transfer): Promise<ByteFile | undefined> {
  const asset = assets.get(path);
  if (!asset) return undefined;
  let name = path;
  try {
    const url = asset.url();
    if (url.protocol !== "data:") name = url.href;
    const response = await fetch(url, { signal: transfer?.signal });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    const bytes = new Uint8Array(asset.size);
    let size = 0;
    for await (const chunk of chunksOf(response.body)) {
      if (size === 0 && chunk[0] === LESS_THAN) throw new Error("an HTML page came back");
      if (size + chunk.length > bytes.length) throw new Error("it is longer than the package's file");
      bytes.set(chunk, size);
      size += chunk.length;
      transfer?.report(size, bytes.length);
    }
    if (size < bytes.length) throw new Error(`it ended after ${size} of ${bytes.length} bytes`);
    return memoryFile(name, bytes);
  } catch (cause) {
    throwIfAborted(transfer?.signal);
    throw new SpanwiseError(
      "DOWNLOAD_FAILED",
      `Cannot download ${name}: ${messageOf(cause)}. It is one of spanwise's own files, which the bundler must ` +
        "copy beside your code: see docs/runtimes.md in the package.",
      { cause },
    );
  }
}
