import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const ISOLATION = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };

/** Serves folders on loopback, each under its prefix. `requests` lists the paths that were asked for. */
export async function serve(folders: Record<string, string>, { isolated = false, headers = {} } = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    requests.push(pathname);
    const prefix = Object.keys(folders).find((candidate) => pathname.startsWith(candidate));
    const path = prefix && join(folders[prefix], pathname.replace(/\/$/, "/index.html").slice(prefix.length));
    const stats = path && statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return response.writeHead(404).end();
    response.writeHead(200, {
      "content-type": TYPES[extname(path)] ?? "application/octet-stream",
      "content-length": stats.size,
      ...(isolated && ISOLATION),
      ...headers,
    });
    createReadStream(path).pipe(response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export async function freePort() {
  const { url, close } = await serve({});
  close();
  return Number(new URL(url).port);
}
