import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

export const digest = (bytes, algorithm = "sha256") => createHash(algorithm).update(bytes).digest("hex");
const gitId = (bytes) => digest(Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]), "sha1");
const isLarge = (bytes) => bytes.length > 10_000;

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Answers with the file, or with the range that was asked for. With `stopAt`, it goes silent there. */
export function send(request, response, bytes, { stopAt = undefined, headers = {} } = {}) {
  const from = Number(/^bytes=(\d+)-$/.exec(request.headers.range ?? "")?.[1] ?? 0);
  if (from > 0 && from >= bytes.length) return response.writeHead(416).end();
  const range = from > 0 ? { "content-range": `bytes ${from}-${bytes.length - 1}/${bytes.length}` } : {};
  const etag = `"${digest(bytes, "md5")}"`;
  response.writeHead(from > 0 ? 206 : 200, { "content-length": bytes.length - from, etag, ...range, ...headers });
  if (stopAt === undefined) response.end(bytes.subarray(from));
  else response.write(bytes.subarray(from, stopAt));
}

/**
 * Hugging Face on loopback, with the repository owner/name. As there, large files redirect to another origin.
 * The same files are a plain folder at /plain/. `intercept` answers in the server's place if it returns true.
 */
export async function mockHub(files: Record<string, Uint8Array>) {
  const hub = {
    files: { ...files },
    hasApi: true,
    requests: [],
    intercept: (_request, _response, _name) => false,
    commit: () =>
      digest(JSON.stringify(Object.entries(hub.files).map(([name, bytes]) => [name, digest(bytes)])), "sha1"),
    /** The requests that were answered with a file's bytes, or were meant to be. */
    requestsFor: (name) => hub.requests.filter((request) => request.name === name),
  };

  function serveFile(request, response, name) {
    hub.requests.at(-1).name = name;
    if (hub.intercept(request, response, name)) return;
    if (Object.hasOwn(hub.files, name)) send(request, response, hub.files[name]);
    else response.writeHead(404, { "x-error-code": "EntryNotFound" }).end();
  }
  function record(host, request) {
    const { pathname, search } = new URL(request.url, "http://127.0.0.1");
    hub.requests.push({ host, path: pathname, search, headers: request.headers });
    return decodeURIComponent(pathname);
  }

  const cdn = await listen((request, response) => serveFile(request, response, record("cdn", request).slice(1)));
  const main = await listen((request, response) => {
    const path = record("hub", request);
    if (path.startsWith("/plain/")) return serveFile(request, response, path.slice("/plain/".length));
    const [, revision, name] =
      /^\/api\/models\/owner\/name\/revision\/(.+)$/.exec(path) ??
      /^\/owner\/name\/resolve\/([^/]+)\/(.+)$/.exec(path) ??
      [];
    if (!revision) return response.writeHead(401, { "x-error-code": "RepoNotFound" }).end();
    if (!["main", "refs/pr/1", hub.commit()].includes(revision)) {
      return response.writeHead(404, { "x-error-code": "RevisionNotFound" }).end();
    }
    if (!name) {
      if (hub.intercept(request, response, "(listing)")) return;
      if (!hub.hasApi) return response.writeHead(404).end();
      const siblings = Object.entries(hub.files).map(([rfilename, bytes]) => ({
        rfilename,
        size: bytes.length,
        blobId: gitId(isLarge(bytes) ? Buffer.from("a pointer") : bytes),
        lfs: isLarge(bytes) ? { size: bytes.length, sha256: digest(bytes), pointerSize: 130 } : undefined,
      }));
      return response.end(JSON.stringify({ sha: hub.commit(), siblings }));
    }
    const bytes = hub.files[name];
    if (!bytes || !isLarge(bytes)) return serveFile(request, response, name);
    const linked = { "x-linked-etag": `"${digest(bytes)}"`, "x-linked-size": bytes.length };
    response.writeHead(302, { location: `${cdn.url}/${name}`, ...linked }).end();
  });

  return Object.assign(hub, {
    url: main.url,
    close() {
      main.close();
      cdn.close();
    },
  });
}
