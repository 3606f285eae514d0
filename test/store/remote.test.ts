import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { openFolder } from "../../src/store/index.ts";
import { digest, mockHub, send } from "./mock-hub.ts";
import { checksum, contents, failure, noise, scratch } from "./support.ts";

const WEIGHTS = noise(400_000);
const HALF = WEIGHTS.length / 2;
const HTML = "<!doctype html><title>App</title>";
const modelWith = (weights) => ({
  "spanwise.json": Buffer.from(JSON.stringify(checksum(weights))),
  "weights.bin": weights,
});

let hub, cache;
beforeEach(async () => {
  hub = await mockHub(modelWith(WEIGHTS));
  cache = join(scratch(), "v1");
  vi.stubEnv("SPANWISE_CACHE", join(cache, ".."));
  vi.stubEnv("HF_ENDPOINT", hub.url);
  vi.stubEnv("HF_TOKEN", "");
  vi.stubEnv("HF_HUB_OFFLINE", "");
});
afterEach(() => {
  hub.close();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  // Whatever a test did, each file in the cache is what its name says.
  for (const name of cachedFiles()) expect(digest(readFileSync(join(cache, name)))).toBe(name);
});

const cachedFiles = () => (existsSync(cache) ? readdirSync(cache).filter((name) => /^[0-9a-f]{64}$/.test(name)) : []);
const drafts = () => readdirSync(join(cache, "drafts"));
const ranges = () => hub.requestsFor("weights.bin").map((request) => request.headers.range);

/** Reads a model as `load` does: one with a manifest announces its checksums, a spaCy folder has none. */
async function readModel(source, { withManifest = true, ...options } = {}) {
  const folder = await openFolder(source, options);
  const manifest = JSON.parse(await contents(await folder.open("spanwise.json")));
  expect(await folder.open("optional/file")).toBeUndefined();
  if (withManifest) {
    folder.expect([manifest]);
    await folder.accept();
  }
  const weights = await contents(await folder.open("weights.bin", withManifest ? manifest : undefined));
  await folder.accept();
  return digest(weights);
}

/** Answers the next `times` requests for a file in the server's place. */
function onRequest(name, answer, times = Infinity) {
  hub.intercept = (request, response, asked) => {
    if (asked !== name || times-- <= 0) return false;
    answer(request, response);
    return true;
  };
}
const mend = () => (hub.intercept = () => false);
const cutAt =
  (stopAt, bytes = WEIGHTS) =>
  (request, response) => {
    send(request, response, bytes, { stopAt });
    setTimeout(() => response.destroy(), 100);
  };

function damage(bytes) {
  const path = join(cache, digest(bytes));
  writeFileSync(path, readFileSync(path).fill(0, HALF, HALF + 4096));
}

describe.each([
  { kind: "the hub, with a manifest", isHub: true, withManifest: true },
  { kind: "the hub, a spaCy folder", isHub: true, withManifest: false },
  { kind: "a mirror with no API", isHub: true, withManifest: false, hasApi: false },
  { kind: "a URL, with a manifest", isHub: false, withManifest: true },
  { kind: "a URL, a spaCy folder", isHub: false, withManifest: false },
])("$kind", ({ isHub, withManifest, hasApi = true }) => {
  beforeEach(() => void (hub.hasApi = hasApi));
  const read = (options = {}) => readModel(isHub ? "hf:owner/name" : `${hub.url}/plain`, { withManifest, ...options });

  test("downloads once, and then works with the server gone", async () => {
    expect(await read()).toBe(digest(WEIGHTS));
    const onProgress = vi.fn();
    expect(await read({ onProgress })).toBe(digest(WEIGHTS));
    expect(onProgress.mock.calls.length).toBeLessThanOrEqual(3); // A download reports each chunk.
    hub.close();
    expect(await read()).toBe(digest(WEIGHTS));
    expect(drafts()).toEqual([]);
  });

  test("resumes a cut connection where it ended", async () => {
    onRequest("weights.bin", cutAt(HALF), 1);
    expect(await read()).toBe(digest(WEIGHTS));
    expect(ranges()).toEqual([undefined, `bytes=${HALF}-`]);
  });

  test("starts again if the server ignores the range", async () => {
    let count = 0;
    onRequest("weights.bin", (request, response) => {
      delete request.headers.range;
      if (count++ === 0) cutAt(HALF)(request, response);
      else send(request, response, WEIGHTS);
    });
    expect(await read()).toBe(digest(WEIGHTS));
  });

  test("an abort closes the connection, and the next call resumes", async () => {
    const controller = new AbortController();
    let closed;
    onRequest(
      "weights.bin",
      (request, response) => {
        closed = once(response, "close");
        send(request, response, WEIGHTS, { stopAt: HALF });
      },
      1,
    );
    const onProgress = ({ loaded }) => loaded >= HALF && setTimeout(() => controller.abort());
    await expect(read({ signal: controller.signal, onProgress })).rejects.toMatchObject({ code: "ABORTED" });
    await closed;
    expect(await read()).toBe(digest(WEIGHTS));
    expect(ranges().at(-1)).toBe(`bytes=${HALF}-`);
    expect(drafts()).toEqual([]);
  });

  test.each(["spanwise.json", "weights.bin"])(
    "names an HTML page that comes for %s, and keeps none of it",
    async (name) => {
      onRequest(name, (_, response) => response.end(HTML));
      await expect(read()).rejects.toMatchObject(failure("INVALID_MODEL", `${hub.url}/.*${name}.*HTML`));
      expect(cachedFiles()).not.toContain(digest(HTML));
      expect(drafts()).toEqual([]);
      mend();
      expect(await read()).toBe(digest(WEIGHTS));
    },
  );

  test("fetches a damaged cache file again, or names it if it cannot", async () => {
    await read();
    damage(WEIGHTS);
    onRequest("weights.bin", (_, response) => response.writeHead(503, { "retry-after": "3600" }).end());
    await expect(read()).rejects.toMatchObject(failure("DOWNLOAD_FAILED", "weights.bin.*503"));
    mend();
    expect(await read()).toBe(digest(WEIGHTS));
  });

  test("follows an update, but keeps the old version for offline use until the new one is whole", async () => {
    await read();
    const newer = noise(400_000, 1);
    const newerFiles = modelWith(newer);
    hub.files = newerFiles;
    onRequest("weights.bin", (_, response) => response.writeHead(400).end());
    await expect(read()).rejects.toMatchObject({ code: "DOWNLOAD_FAILED" });
    const goDown = () => (hub.intercept = (request) => (request.socket.destroy(), true));
    goDown();
    expect(await read()).toBe(digest(WEIGHTS));
    mend();
    expect(await read()).toBe(digest(newer));
    goDown();
    expect(await read()).toBe(digest(newer));
  });

  test("reports progress without a Content-Length", async () => {
    onRequest("weights.bin", (_, response) => {
      response.write(WEIGHTS.subarray(0, HALF));
      setTimeout(() => response.end(WEIGHTS.subarray(HALF)), 20);
    });
    const seen = [];
    await read({ onProgress: (progress) => seen.push(progress) });
    const loaded = seen.map((progress) => progress.loaded);
    const total = WEIGHTS.length + hub.files["spanwise.json"].length;
    expect(loaded).toEqual(loaded.toSorted((a, b) => a - b));
    expect(loaded.some((bytes) => bytes > 1000 && bytes < WEIGHTS.length)).toBe(true);
    expect(seen.every((progress) => progress.loaded / progress.total <= 1)).toBe(true);
    expect(seen.at(-1)).toEqual({ file: "weights.bin", loaded: total, total });
  });

  if (isHub || withManifest) {
    test("refuses bytes with a wrong checksum", async () => {
      onRequest("weights.bin", (request, response) => send(request, response, noise(WEIGHTS.length, 9)));
      await expect(read()).rejects.toMatchObject(failure("CHECKSUM_MISMATCH", "weights.bin.*SHA-256"));
      expect(cachedFiles()).not.toContain(digest(WEIGHTS));
      expect(drafts()).toEqual([]);
    });

    test("hangs up on a file that has no end", async () => {
      onRequest("weights.bin", (_, response) => {
        const timer = setInterval(() => response.write(WEIGHTS), 1);
        response.on("close", () => clearInterval(timer));
      });
      await expect(read()).rejects.toMatchObject(failure("CHECKSUM_MISMATCH", "size is not 400000"));
    });
  }
});

describe("the hub", () => {
  const read = (source = "hf:owner/name") => readModel(source, { withManifest: false });

  test("gets the token, and the origin that it redirects to does not", async () => {
    vi.stubEnv("HF_TOKEN", "hf_secret\n");
    await read();
    const tokens = (host) => new Set(hub.requests.filter((r) => r.host === host).map((r) => r.headers.authorization));
    expect(tokens("hub")).toEqual(new Set(["Bearer hf_secret"]));
    expect(tokens("cdn")).toEqual(new Set([undefined]));
    hub.requests.length = 0;
    await read(`${hub.url}/plain/`);
    expect(tokens("hub")).toEqual(new Set([undefined]));
  });

  test("a malformed token is refused without being shown", async () => {
    vi.stubEnv("HF_TOKEN", "hf_sec\nret");
    await expect(read()).rejects.toMatchObject(failure("INVALID_OPTION", /^HF_TOKEN (?!.*hf_sec)/s));
  });

  test("a second load asks one question, and one of a commit asks none", async () => {
    const pinned = `hf:owner/name@${hub.commit()}`;
    await read();
    await read(pinned);
    expect(hub.requestsFor("weights.bin")).toHaveLength(1);
    hub.requests.length = 0;
    await read(pinned);
    expect(hub.requests).toEqual([]);
    await read();
    expect(hub.requests.map((request) => request.path)).toEqual(["/api/models/owner/name/revision/main"]);
  });

  test("takes a revision with slashes", async () => {
    expect(await read("hf:owner/name@refs/pr/1")).toBe(digest(WEIGHTS));
    expect(hub.requests[0].path).toBe("/api/models/owner/name/revision/refs%2Fpr%2F1");
  });

  test("with HF_HUB_OFFLINE there is no request, whatever the cache holds", async () => {
    vi.stubEnv("HF_HUB_OFFLINE", "1");
    await expect(read()).rejects.toMatchObject(failure("MODEL_NOT_FOUND", "hf:owner/name.*HF_HUB_OFFLINE"));
    expect(hub.requests).toEqual([]);
    vi.stubEnv("HF_HUB_OFFLINE", "0");
    await read();
    vi.stubEnv("HF_HUB_OFFLINE", "TRUE");
    hub.requests.length = 0;
    expect(await read()).toBe(digest(WEIGHTS));
    damage(WEIGHTS);
    await expect(read()).rejects.toMatchObject(failure("MODEL_NOT_FOUND", "weights.bin.*damaged"));
    expect(hub.requests).toEqual([]);
    vi.stubEnv("HF_HUB_OFFLINE", "");
    await read();
  });

  test("holds a small file to its git id", async () => {
    onRequest("spanwise.json", (_, response) => response.end("{}"));
    await expect(read()).rejects.toMatchObject(failure("CHECKSUM_MISMATCH", "spanwise.json.*git id"));
  });

  test.each([
    ["hf:owner/private", "DOWNLOAD_FAILED", "401.*private or does not exist.*HF_TOKEN"],
    ["hf:owner/name@v9", "MODEL_NOT_FOUND", "no such revision"],
    ["hf:name", "INVALID_OPTION", "hf:owner/name"],
    ["hf:owner/../name", "INVALID_OPTION", "hf:owner/name"],
    ["hf:owner/name@..", "INVALID_OPTION", "hf:owner/name"],
  ])("%s gets %s", (source, code, message) => expect(read(source)).rejects.toMatchObject(failure(code, message)));

  test.each([
    ["an HTML page", HTML, "INVALID_MODEL", "api/models.*HTML"],
    ["other JSON", "[]", "DOWNLOAD_FAILED", "not a list of files"],
    [
      "a name outside the folder",
      `{"sha":"${"a".repeat(40)}","siblings":[{"rfilename":"../x"}]}`,
      "INVALID_MODEL",
      "outside",
    ],
  ])("refuses %s as its list of files", async (_, body, code, message) => {
    onRequest("(listing)", (_request, response) => response.end(body));
    await expect(read()).rejects.toMatchObject(failure(code, message));
  });

  test("lists folders", async () => {
    hub.files["model-best/ner/cfg"] = hub.files["model-best/config.cfg"] = Buffer.from("x");
    expect(await (await openFolder("hf:owner/name")).subfolders()).toEqual(["model-best"]);
  });
});

describe("any download", () => {
  const read = (options = {}) => readModel(`${hub.url}/plain/`, options);

  test("makes no request if it was aborted beforehand", async () => {
    await expect(read({ signal: AbortSignal.abort() })).rejects.toMatchObject({ code: "ABORTED" });
    expect(hub.requests).toEqual([]);
  });

  test.each([{ "retry-after": "1" }, { ratelimit: '"resolvers";r=0;t=1' }])(
    "waits after a 429 with %o",
    async (headers) => {
      const times = [];
      onRequest("weights.bin", (request, response) => {
        if (times.push(Date.now()) === 1) response.writeHead(429, headers).end();
        else send(request, response, WEIGHTS);
      });
      expect(await read()).toBe(digest(WEIGHTS));
      expect(times[1] - times[0]).toBeGreaterThan(950);
    },
  );

  test("gives up on a 429 that lasts, and can be aborted while it waits", async () => {
    onRequest("weights.bin", (_, response) => response.writeHead(429).end());
    await expect(read()).rejects.toMatchObject(failure("DOWNLOAD_FAILED", "weights.bin.*429"));
    expect(ranges()).toHaveLength(4);
    const controller = new AbortController();
    onRequest("weights.bin", (_, response) => {
      response.writeHead(429, { "retry-after": "59" }).end(() => setTimeout(() => controller.abort(), 50));
    });
    await expect(read({ signal: controller.signal })).rejects.toMatchObject({ code: "ABORTED" });
  }, 30_000);

  test("never joins the halves of two versions of a file", async () => {
    const newer = noise(WEIGHTS.length, 1);
    onRequest(
      "weights.bin",
      (request, response) => {
        hub.files["weights.bin"] = newer;
        cutAt(HALF)(request, response);
      },
      1,
    );
    expect(await read({ withManifest: false })).toBe(digest(newer));
  });

  test("drops a draft that has gone bad", async () => {
    mkdirSync(join(cache, "drafts"), { recursive: true });
    for (const size of [HALF, WEIGHTS.length]) {
      writeFileSync(join(cache, digest(WEIGHTS)), "");
      writeFileSync(join(cache, "drafts", digest(WEIGHTS)), Buffer.alloc(size));
      expect(await read()).toBe(digest(WEIGHTS));
    }
  });

  test("takes a file that the server compresses anyway", async () => {
    onRequest("weights.bin", (request, response) =>
      send(request, response, gzipSync(WEIGHTS), { headers: { "content-encoding": "gzip" } }),
    );
    expect(await read({ withManifest: false })).toBe(digest(WEIGHTS));
  });

  test.each([
    ["in a circle", "/plain/weights.bin", "more than 10 times"],
    ["to a data: URL", "data:,weights", "malformed or less secure"],
  ])("refuses to be redirected %s", async (_, location, message) => {
    onRequest("weights.bin", (_request, response) => response.writeHead(302, { location }).end());
    await expect(read()).rejects.toMatchObject(failure("DOWNLOAD_FAILED", message));
  });

  test("sends a signature with each request, and neither shows nor stores it", async () => {
    const source = `${hub.url}/plain/spanwise.json?signature=secret`;
    onRequest("weights.bin", (_, response) => response.writeHead(403).end(), 1);
    await expect(readModel(source)).rejects.toMatchObject(failure("DOWNLOAD_FAILED", /^(?!.*secret).*403/));
    await readModel(source);
    expect(new Set(hub.requests.map((request) => request.search))).toEqual(new Set(["?signature=secret"]));
    const index = readdirSync(cache).find((name) => name.startsWith("index-"));
    expect(readFileSync(join(cache, index), "utf8")).not.toContain("secret");
  });

  test("refuses a file past the limit before it reads any", async () => {
    onRequest("spanwise.json", (_, response) => response.writeHead(200, { "content-length": 2 ** 33 }).flushHeaders());
    await expect(read()).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  });

  test("a name or a checksum that points outside the folder is refused before any request", async () => {
    const folder = await openFolder(`${hub.url}/plain`);
    await expect(folder.open("../secret")).rejects.toMatchObject(failure("INVALID_MODEL", "outside"));
    await expect(folder.open("a", { size: 1, sha256: "../x" })).rejects.toMatchObject(
      failure("INVALID_MODEL", "malformed"),
    );
    expect(hub.requests).toEqual([]);
  });

  test("says that the disk is full, and gives the space back", async () => {
    const handle = await open(join(scratch(), "any"), "w");
    await handle.close();
    const { appendFile } = Object.getPrototypeOf(handle);
    let room = HALF;
    vi.spyOn(Object.getPrototypeOf(handle), "appendFile").mockImplementation(async function (bytes) {
      if ((room -= bytes.length) < 0) throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
      return appendFile.call(this, bytes);
    });
    await expect(read()).rejects.toMatchObject(failure("FILE_ERROR", "disk is full.*SPANWISE_CACHE"));
    expect(drafts()).toEqual([]);
    room = Infinity;
    expect(await read()).toBe(digest(WEIGHTS));
  });

  test("opens an archive at a URL, also offline", async () => {
    hub.files["model.whl"] = zipSync({ package: modelWith(WEIGHTS) });
    await expect(readModel(`${hub.url}/plain/other.whl`)).rejects.toMatchObject(
      failure("MODEL_NOT_FOUND", "other.whl.*404"),
    );
    expect(await readModel(`${hub.url}/plain/model.whl`)).toBe(digest(WEIGHTS));
    hub.close();
    expect(await readModel(`${hub.url}/plain/model.whl`)).toBe(digest(WEIGHTS));
  });

  test("opens a cache as the first release wrote it", async () => {
    const source = `${hub.url}/owner/name@main`;
    const sha256 = "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";
    mkdirSync(cache);
    writeFileSync(join(cache, sha256), "hello");
    writeFileSync(
      join(cache, `index-${digest(source)}`),
      `{"source":"${source}","listing":{"commit":"${"a".repeat(40)}","files":[{"path":"tokenizer","gitId":"b6fc4c62"}]},` +
        `"files":[["spanwise.json",null],["tokenizer",{"size":5,"sha256":"${sha256}"}]]}`,
    );
    vi.stubEnv("HF_HUB_OFFLINE", "1");
    expect(String(await contents(await (await openFolder("hf:owner/name")).open("tokenizer")))).toBe("hello");
  });
});

describe("processes", () => {
  function start() {
    const script = fileURLToPath(new URL("fetch-weights.ts", import.meta.url));
    const child = spawn(process.execPath, ["--import", "tsx", script, "hf:owner/name"], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    let output = "";
    child.stdout.on("data", (data) => (output += data));
    return { child, output: () => output, result: once(child, "close").then(() => output.trim().split("\n").at(-1)) };
  }

  test("two that fill one cache at once both succeed", async () => {
    const waiting = [];
    onRequest("weights.bin", (request, response) => {
      send(request, response, WEIGHTS, { stopAt: HALF });
      if (waiting.push(response) === 2) for (const each of waiting) each.end(WEIGHTS.subarray(HALF));
    });
    expect(await Promise.all([start().result, start().result])).toEqual([digest(WEIGHTS), digest(WEIGHTS)]);
    expect(drafts()).toEqual([]);
  });

  test("one resumes what a killed one left", async () => {
    onRequest("weights.bin", (request, response) => send(request, response, WEIGHTS, { stopAt: HALF }), 1);
    const killed = start();
    await vi.waitUntil(() => killed.output().includes(`progress ${HALF}`), { timeout: 60_000 });
    killed.child.kill("SIGKILL");
    await killed.result;
    expect(cachedFiles()).toEqual([]);
    expect(await readModel("hf:owner/name")).toBe(digest(WEIGHTS));
    expect(ranges()).toEqual([undefined, `bytes=${HALF}-`]);
    expect(drafts()).toEqual([]);
  });
});
