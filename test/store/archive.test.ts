import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { zipSync } from "fflate";
import { packTar } from "modern-tar";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { openFolder } from "../../src/store/index.ts";
import { digest } from "./mock-hub.ts";
import { contents, failure, noise, scratch } from "./support.ts";

const CONFIG = Buffer.from("[nlp]\n".repeat(50));
const WEIGHTS = noise(100_000);
const under = (folder, weights = WEIGHTS) => ({
  [`${folder}config.cfg`]: CONFIG,
  [`${folder}ner/model`]: weights,
  [`${folder}vocab/empty`]: Buffer.alloc(0),
});
const tar = (files) =>
  packTar(Object.entries(files).map(([name, body]) => ({ header: { name, size: body.length }, body })));
const FORMATS = {
  zip: async (files) => zipSync(files),
  "stored zip": async (files) => zipSync(files, { level: 0 }),
  tar,
  "tar.gz": async (files) => gzipSync(await tar(files)),
};

let cache;
beforeEach(() => void vi.stubEnv("SPANWISE_CACHE", (cache = join(scratch(), "cache"))));
afterEach(() => void vi.unstubAllEnvs());

async function expectModel(source, weights = WEIGHTS) {
  const folder = await openFolder(source);
  expect(await contents(await folder.open("config.cfg"))).toEqual(CONFIG);
  expect(digest(await contents(await folder.open("ner/model")))).toBe(digest(weights));
  expect((await folder.open("vocab/empty")).size).toBe(0);
  expect(await folder.open("spanwise.json")).toBeUndefined();
  expect(await folder.subfolders()).toEqual(["ner", "vocab"]);
}

describe.each(Object.keys(FORMATS))("a %s", (format) => {
  const pack = FORMATS[format];

  test.each(["", "./", "en_demo/en_demo-1.0/", "en_demo-1.0/en_demo/en_demo-1.0/", `${"long".repeat(40)}/`])(
    "with the model in %j",
    async (folder) => {
      await expectModel(await pack({ "meta.json": CONFIG, ...under(folder) }));
      expect(existsSync(cache)).toBe(false);
    },
  );

  test.each(["../evil", "a/../../evil", "/tmp/evil", "..\\evil", "C:/evil"])("refuses the entry %j", async (name) => {
    const archive = await pack({ ...under(""), [name]: CONFIG });
    await expect(openFolder(archive)).rejects.toMatchObject(failure("INVALID_MODEL", "evil.*outside"));
  });

  test("is refused if it is cut anywhere in its files", async () => {
    const archive = await pack(under(""));
    for (const size of [300, 600, 50_000, 100_000]) {
      await expect(openFolder(archive.subarray(0, size))).rejects.toMatchObject(failure("INVALID_MODEL", "truncated"));
    }
  });

  if (format !== "tar") {
    test("with a byte changed gives the right bytes or a SpanwiseError", async () => {
      const weights = noise(300);
      const archive = await pack(under("", weights));
      const change = fc.tuple(fc.nat(archive.length - 1), fc.integer({ min: 1, max: 255 }));
      await fc.assert(
        fc.asyncProperty(change, async ([at, mask]) => {
          const changed = Uint8Array.from(archive);
          changed[at] ^= mask;
          const folder = await openFolder(changed).catch((error) => void expect(error.name).toBe("SpanwiseError"));
          if (folder) expect(await contents(await folder.open("ner/model"))).toEqual(weights);
        }),
        { seed: 1, numRuns: 150 },
      );
    });
  }
});

test("comes as a path, a Blob or an ArrayBuffer", async () => {
  const archive = zipSync(under(""));
  const path = join(scratch(), "no-ending");
  writeFileSync(path, archive);
  for (const source of [path, new Blob([archive]), archive.slice().buffer]) await expectModel(source);
});

test("reads what the system's tar writes", async () => {
  const folder = scratch();
  for (const [name, bytes] of Object.entries(under("model/"))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
  await expectModel(execFileSync("tar", ["-czf", "-", "-C", folder, "."]));
});

test("reads a Zip64 archive", async () => {
  // Python's zipfile with its limits set to 0, holding config.cfg.
  const archive = Buffer.from(
    "UEsDBC0AAAAAAAAAIQCDFtyM//////////8BABQAYQEAEAABAAAAAAAAAAEAAAAAAAAAeFBLAwQtAAAACAAAACEADO8wKf//////////" +
      "CgAUAGNvbmZpZy5jZmcBABAABQAAAAAAAAAHAAAAAAAAAIvOyymIBQBQSwECLQMtAAAAAAAAACEAgxbcjP//////////AQAUAAAAAAAA" +
      "AAAAgAEAAAAAYQEAEAABAAAAAAAAAAEAAAAAAAAAUEsBAi0DLQAAAAgAAAAhAAzvMCn//////////woAHAAAAAAAAAAAAIAB/////2Nv" +
      "bmZpZy5jZmcBABgABQAAAAAAAAAHAAAAAAAAADQAAAAAAAAAUEsGBiwAAAAAAAAALQAtAAAAAAAAAAAAAgAAAAAAAAACAAAAAAAAAJcA" +
      "AAAAAAAAdwAAAAAAAABQSwYHAAAAAA4BAAAAAAAAAQAAAFBLBQYAAAAAAgACAJcAAAB3AAAAAAA=",
    "base64",
  );
  expect(String(await contents(await (await openFolder(archive)).open("config.cfg")))).toBe("[nlp]");
});

test("a large one is unpacked into the cache once, and again if that copy is damaged", async () => {
  const weights = noise(33 * 2 ** 20);
  const path = join(scratch(), "model.whl");
  writeFileSync(path, zipSync(under("", weights), { level: 0 }));
  const cached = join(cache, "v1", digest(weights));
  await expectModel(path, weights);
  const { ino } = statSync(cached);
  await expectModel(path, weights);
  expect(statSync(cached).ino).toBe(ino);
  writeFileSync(cached, Buffer.alloc(weights.length));
  await expectModel(path, weights);
  expect(readdirSync(join(cache, "v1", "drafts"))).toEqual([]);
});

function claimingSize(size) {
  const archive = Buffer.from(zipSync({ "config.cfg": WEIGHTS }));
  archive.writeUInt32LE(size, archive.lastIndexOf("PK\x01\x02") + 24);
  return archive;
}

test.each([
  [
    "a link",
    () => packTar([{ header: { name: "ner", type: "symlink", linkname: "..", size: 0 } }]),
    "INVALID_MODEL",
    "is a link",
  ],
  ["no model", () => zipSync({ "notes.txt": CONFIG }), "MODEL_NOT_FOUND", "holds no model"],
  [
    "two models",
    () => zipSync({ ...under("model-best/"), ...under("model-last/") }),
    "INVALID_MODEL",
    "model-best/, model-last/",
  ],
  ["a huge entry", () => claimingSize(2 ** 31), "LIMIT_EXCEEDED", "unpacks to more than"],
  ["an entry that is longer than it says", () => claimingSize(10), "INVALID_MODEL", "longer than stated"],
  [
    "too many entries",
    () => zipSync(Object.fromEntries(Array.from({ length: 10_001 }, (_, i) => [`d${i}`, {}]))),
    "LIMIT_EXCEEDED",
    "entries",
  ],
  ["an HTML page", () => Buffer.from("<!DOCTYPE html>"), "INVALID_MODEL", "HTML"],
  ["another kind of file", () => CONFIG, "INVALID_MODEL", "not a wheel, zip or tar.gz"],
  ["nothing", () => new Uint8Array(), "INVALID_MODEL", "empty"],
])("one with %s is refused", async (_, make, code, message) => {
  await expect(openFolder(await make())).rejects.toMatchObject(failure(code, message));
});
