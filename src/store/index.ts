import { platform } from "#platform";
import { kindOf, SpanwiseError, throwIfAborted } from "../errors.ts";
import { checkedFolder } from "./folder.ts";
import { Meter } from "./progress.ts";
import { readerOrigin } from "./reader.ts";
import type { Folder, ModelSource, Origin, SourceOptions } from "./types.ts";

export { sha256 } from "./checksum.ts";

/** Without a source, the built-in model. */
export async function openFolder(source: ModelSource | undefined, options: SourceOptions = {}): Promise<Folder> {
  throwIfAborted(options.signal);
  return checkedFolder(await originOf(source), new Meter(options.onProgress), options.signal);
}

async function originOf(source: ModelSource | undefined): Promise<Origin> {
  if (source === undefined) return platform.builtin();
  if (typeof source === "function") return readerOrigin(source);
  if (typeof source === "string" || source instanceof URL) {
    const place = await platform.locate(source);
    if ("folder" in place) return place.folder;
  }
  throw new SpanwiseError("INVALID_OPTION", `A model's source must be a folder or a function, not ${kindOf(source)}.`);
}
