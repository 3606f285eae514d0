import { platform } from "#platform";
import { messageOf, SpanwiseError, throwIfAborted } from "../../errors.ts";
import { chunksOf } from "../ranges.ts";

const MAX_REDIRECTS = 10;

export interface Target {
  url: URL;
  /** The one origin that may be sent the token, and whose headers may vouch for a file. */
  hub?: { origin: string; token?: string };
}

export interface Answer {
  status: number;
  headers: Headers;
  /** The headers of the hub's own answers, redirects included. */
  hubHeaders: Headers;
  body(): AsyncGenerator<Uint8Array>;
  /** Drops the connection, if the body was not read to its end. */
  close(): void;
}

/** A failure that may pass. */
export class Interruption extends Error {
  readonly waitMs: number;

  constructor(finding: string, { waitMs = 0, cause }: { waitMs?: number; cause?: unknown } = {}) {
    super(finding, { cause });
    this.waitMs = waitMs;
  }
}

/** Without the query, which may hold a signature. */
export const shown = (url: URL) => url.origin + url.pathname;

export function downloadFailed(url: URL, finding: string, cause?: unknown): SpanwiseError {
  return new SpanwiseError("DOWNLOAD_FAILED", `Cannot download ${shown(url)}: ${finding}.`, { cause });
}

function redirected(from: URL, location: string, target: Target): URL {
  const to = URL.canParse(location, from) ? new URL(location, from) : undefined;
  if (to?.protocol === "https:" || to?.protocol === from.protocol) return to;
  throw downloadFailed(target.url, "it redirects to an address that is malformed or less secure");
}

/** One GET, from byte `from` on. It is interrupted if the server is silent for `silenceMs`. */
export async function request(target: Target, from: number, silenceMs: number, signal?: AbortSignal): Promise<Answer> {
  const connection = new AbortController();
  const abort = () => connection.abort();
  function close(): void {
    signal?.removeEventListener("abort", abort);
    abort();
  }
  async function watch<T>(step: Promise<T>): Promise<T> {
    const timer = setTimeout(abort, silenceMs);
    try {
      return await step;
    } catch (cause) {
      throwIfAborted(signal);
      if (connection.signal.aborted) throw new Interruption(`the server sent nothing for ${silenceMs / 1000} s`);
      const detail = messageOf((cause as Error).cause ?? "") || messageOf(cause);
      throw new Interruption(`the connection failed (${detail})`, { cause });
    } finally {
      clearTimeout(timer);
    }
  }
  async function* read(response: Response): AsyncGenerator<Uint8Array> {
    if (!response.body) return;
    const chunks = chunksOf(response.body);
    for (let next = await watch(chunks.next()); !next.done; next = await watch(chunks.next())) yield next.value;
  }

  throwIfAborted(signal);
  signal?.addEventListener("abort", abort);
  const hubHeaders = new Headers();
  try {
    for (let url = target.url, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const isHub = url.origin === target.hub?.origin;
      // Servers of single-page apps answer with their index page, not 404, to a client that would take HTML.
      const headers = new Headers({ accept: "application/*, text/plain", "accept-encoding": "identity" });
      if (from > 0) headers.set("range", `bytes=${from}-`);
      if (isHub && target.hub?.token) headers.set("authorization", `Bearer ${target.hub.token}`);
      const redirect = platform.showsRedirects ? "manual" : "follow";
      const response = await watch(fetch(url, { headers, redirect, cache: "no-store", signal: connection.signal }));
      if (isHub) response.headers.forEach((value, name) => hubHeaders.set(name, value));
      const location = [301, 302, 303, 307, 308].includes(response.status) && response.headers.get("location");
      if (!location) {
        return { status: response.status, headers: response.headers, hubHeaders, body: () => read(response), close };
      }
      await watch(Promise.resolve(response.body?.cancel()));
      url = redirected(url, location, target);
    }
    throw downloadFailed(target.url, `it redirects more than ${MAX_REDIRECTS} times`);
  } catch (error) {
    close();
    throw error;
  }
}
