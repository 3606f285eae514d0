import { platform } from "#platform";
import { SpanwiseError } from "../../errors.ts";
import { hashText } from "../checksum.ts";
import type { Meter } from "../progress.ts";
import type { Origin } from "../types.ts";
import { remoteOrigin } from "./folder.ts";
import { shown, type Target } from "./request.ts";
import { Snapshot } from "./snapshot.ts";

export const encodePath = (path: string) => path.split("/").map(encodeURIComponent).join("/");

/** Its messages do not quote the text, which may hold a password. */
export function parseWebUrl(text: string, what: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new SpanwiseError("INVALID_OPTION", `${what} is not a well-formed http or https URL.`);
  }
  if (url.username || url.password) {
    throw new SpanwiseError(
      "INVALID_OPTION",
      `${what} holds a user name or password. Use a source function to sign in.`,
    );
  }
  return url;
}

async function checkedOrigin(url: URL, target: (path: string) => Target): Promise<Origin> {
  const name = shown(url).replace(/\/+$/, "");
  const cache = await platform.cache();
  // A query may choose the model, so it is part of the key; it may be a secret, so it is not stored.
  const snapshot = await Snapshot.read(cache, url.search ? `${name}?${await hashText(url.search)}` : name);
  return remoteOrigin({ name, cache, snapshot, mode: "check", target });
}

/** A query, such as a signature, goes with the request for each file. */
export function urlOrigin(url: URL): Promise<Origin> {
  const base = shown(url).replace(/\/?$/, "/");
  return checkedOrigin(url, (path) => ({ url: new URL(base + encodePath(path) + url.search) }));
}

export async function urlArchive(url: URL, meter: Meter, signal?: AbortSignal): Promise<Origin> {
  const origin = await checkedOrigin(url, () => ({ url }));
  const name = url.pathname.split("/").at(-1)!;
  const gauge = meter.track(name);
  const file = await origin.open(name, { signal, report: gauge.report });
  if (!file) throw new SpanwiseError("MODEL_NOT_FOUND", `There is no file at ${origin.name} (404). Check the URL.`);
  gauge.finish(file.size);
  const { archiveOrigin } = await import("../archive/index.ts");
  return { ...(await archiveOrigin(file, signal)), complete: origin.complete };
}
