import { MANIFEST } from "../../model/manifest.ts";
import type { Meter } from "../progress.ts";
import type { Origin } from "../types.ts";
import { hubOrigin } from "./hub.ts";
import { parseWebUrl, urlArchive, urlOrigin } from "./url.ts";

/** A repository's page, as people copy it from the address bar. */
const HUB_PAGE = /^https:\/\/huggingface\.co\/([\w.-]+\/[\w.-]+)(?:\/tree\/([\w.-]+))?\/?$/;

export function networkOrigin(source: string, meter: Meter, signal: AbortSignal | undefined): Promise<Origin> {
  if (/^hf:/i.test(source)) return hubOrigin(source, signal);
  const [, repo, revision] = HUB_PAGE.exec(source) ?? [];
  if (repo) return hubOrigin(revision ? `hf:${repo}@${revision}` : `hf:${repo}`, signal);
  const url = parseWebUrl(source, "The model's source");
  if (/\.(whl|zip|tar|tgz|tar\.gz)$/i.test(url.pathname)) return urlArchive(url, meter, signal);
  if (url.pathname.endsWith(`/${MANIFEST}`)) url.pathname = url.pathname.slice(0, -MANIFEST.length);
  return urlOrigin(url);
}
