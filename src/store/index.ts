// Archives and the network are imported on demand, so that a bundle that needs neither does not load them.
import { platform } from "#platform";
import { memoryFile, type ByteFile } from "../bytes.ts";
import { kindOf, SpanwiseError, throwIfAborted } from "../errors.ts";
import { checkedFolder } from "./folder.ts";
import { Meter } from "./progress.ts";
import { blobFile } from "./ranges.ts";
import { asBytes, readerOrigin } from "./reader.ts";
import type { Folder, ModelSource, Origin, SourceOptions } from "./types.ts";

export { sha256 } from "./checksum.ts";

/** Without a source, the built-in model. */
export async function openFolder(source: ModelSource | undefined, options: SourceOptions = {}): Promise<Folder> {
  const { signal, onProgress } = options;
  throwIfAborted(signal);
  const meter = new Meter(onProgress);
  return checkedFolder(await originOf(source, meter, signal), meter, signal);
}

async function originOf(source: ModelSource | undefined, meter: Meter, signal?: AbortSignal): Promise<Origin> {
  const fromArchive = async (file: ByteFile) => (await import("./archive/index.ts")).archiveOrigin(file, signal);
  const fromNetwork = async (url: string) => (await import("./remote/index.ts")).networkOrigin(url, meter, signal);

  if (source === undefined) return platform.builtin();
  if (typeof source === "function") return readerOrigin(source);
  if (source instanceof Blob) return fromArchive(blobFile((source as File).name || "the supplied archive", source));
  const bytes = asBytes(source);
  if (bytes) return fromArchive(memoryFile("the supplied archive", bytes));

  const text = source instanceof URL ? source.href : source;
  if (typeof text !== "string" || text.trim() === "") {
    throw new SpanwiseError(
      "INVALID_OPTION",
      `A model's source must be a path, a URL, "hf:owner/name", a function or an archive's bytes, not ` +
        `${typeof text === "string" ? "an empty string" : kindOf(text)}. For the built-in model, pass undefined.`,
    );
  }
  if (/^(hf:|(?!file:)[a-z][a-z\d+.-]+:\/\/)/i.test(text)) return fromNetwork(text);
  const place = await platform.locate(text);
  return "folder" in place ? place.folder : "file" in place ? fromArchive(place.file) : fromNetwork(place.url.href);
}
