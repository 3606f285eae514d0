import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { platform } from "#platform";
import { memoryFile } from "../../src/bytes.ts";
import { common } from "../../src/platform/web/common.ts";
import { openFolder, sha256 } from "../../src/store/index.ts";
import { digest } from "./mock-hub.ts";
import { checksum, contents, failure, noise, scratch } from "./support.ts";

const WEIGHTS = noise(2 ** 21 + 5);

function folderWith(files) {
  const folder = scratch();
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  return folder;
}

test("SHA-256 gives the standard's example, on disk and on the web", async () => {
  expect(await sha256(Buffer.from("abc"))).toBe("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  for (const bytes of [WEIGHTS, noise(2 ** 26 + 1)])
    expect(await common.sha256(memoryFile("", bytes))).toBe(digest(bytes));
});

describe("a folder", () => {
  test("is found by path, file URL or manifest, and read by range", async () => {
    const path = folderWith({ "w.bin": WEIGHTS, "spanwise.json": "{}" });
    mkdirSync(join(path, "inner"));
    for (const source of [path, pathToFileURL(path), pathToFileURL(path).href, join(path, "spanwise.json")]) {
      const folder = await openFolder(source);
      const file = await folder.open("w.bin", checksum(WEIGHTS));
      expect(Buffer.from(await file.read(2 ** 21, 5))).toEqual(WEIGHTS.subarray(2 ** 21));
      await expect(file.read(2 ** 21, 6)).rejects.toMatchObject({ code: "INVALID_MODEL" });
      for (const absent of ["inner", "none", "w.bin/x"]) expect(await folder.open(absent)).toBeUndefined();
      expect(await folder.subfolders()).toEqual(["inner"]);
    }
  });

  test.each([
    ["zeroed in part", Buffer.from(WEIGHTS).fill(0, 2 ** 20, 2 ** 20 + 4096), "CHECKSUM_MISMATCH", "SHA-256"],
    ["cut short", WEIGHTS.subarray(0, 100), "CHECKSUM_MISMATCH", "100 bytes"],
    ["a Git LFS pointer", "version https://git-lfs.github.com/spec/v1\n", "INVALID_MODEL", "Git LFS"],
  ])("names a file that is %s", async (_, bytes, code, message) => {
    const folder = await openFolder(folderWith({ "w.bin": bytes }));
    await expect(folder.open("w.bin", checksum(WEIGHTS))).rejects.toMatchObject(failure(code, `w.bin.*${message}`));
  });

  test("hands out nothing of a file that changed after it was checked", async () => {
    const path = folderWith({ "w.bin": WEIGHTS });
    const file = await (await openFolder(path)).open("w.bin", checksum(WEIGHTS));
    utimesSync(join(path, "w.bin"), 1, 1);
    await expect(file.read(0, 1)).rejects.toMatchObject(failure("FILE_ERROR", "changed"));
  });

  test.each(["../x", "a/../../x", "/x", "a\\..\\x", "C:x", ".. /x", "a//b", "", "a\0"])(
    "refuses the name %j",
    async (name) => {
      await expect((await openFolder(scratch())).open(name)).rejects.toMatchObject(failure("INVALID_MODEL", "outside"));
    },
  );
});

describe("a function", () => {
  test("may read files as it likes", async () => {
    const path = folderWith({ "w.bin": WEIGHTS });
    const folder = await openFolder((name) => readFile(join(path, name)));
    expect(digest(await contents(await folder.open("w.bin", checksum(WEIGHTS))))).toBe(digest(WEIGHTS));
    expect(await folder.open("absent")).toBeUndefined();
  });

  test.each([
    [() => "text", "INVALID_OPTION", "gave a string for w.bin"],
    [() => Promise.reject(new Error("no access")), "FILE_ERROR", "w.bin: no access"],
    [() => new ArrayBuffer(WEIGHTS.length), "CHECKSUM_MISMATCH", "w.bin"],
  ])("%s is refused", async (reader, code, message) => {
    await expect((await openFolder(reader)).open("w.bin", checksum(WEIGHTS))).rejects.toMatchObject(
      failure(code, message),
    );
  });
});

test.each([
  ["en_core_web_sm", "MODEL_NOT_FOUND", "hf:spacy/en_core_web_sm"],
  ["owner/name", "MODEL_NOT_FOUND", "hf:owner/name"],
  ["./no/such/folder", "MODEL_NOT_FOUND", "no model at"],
  ["", "INVALID_OPTION", "empty string"],
  [null, "INVALID_OPTION", "not null"],
  [{ threads: 2 }, "INVALID_OPTION", "pass undefined"],
  ["s3://bucket/model", "INVALID_OPTION", "http or https"],
])("the source %j gets %s", (source, code, message) =>
  expect(openFolder(source)).rejects.toMatchObject(failure(code, message)),
);

describe("writeFolder", () => {
  async function* model(names, error = undefined) {
    const files = Object.fromEntries(names.map((name) => [name, {}]));
    yield ["spanwise.json", Buffer.from(JSON.stringify({ format: "spanwise", files }))];
    for (const name of names) yield [name, Buffer.from(names.join())];
    if (error) throw error;
  }

  test("replaces a model, and keeps what else is there", async () => {
    const path = join(scratch(), "new", "model");
    await platform.writeFolder(path, model(["a.bin", "b.bin"]));
    writeFileSync(join(path, "README.md"), "mine");
    await platform.writeFolder(path, model(["a.bin"]));
    expect(readdirSync(path)).toEqual(["README.md", "a.bin", "spanwise.json"]);
    expect(readFileSync(join(path, "a.bin"), "utf8")).toBe("a.bin");
  });

  test("changes nothing if it fails on the way", async () => {
    const parent = scratch();
    const path = join(parent, "model");
    await expect(platform.writeFolder(path, model(["a.bin"], new Error("stop")))).rejects.toThrow("stop");
    await expect(platform.writeFolder(path, model(["../a.bin"]))).rejects.toThrow("outside");
    expect(readdirSync(parent)).toEqual([]);
    await platform.writeFolder(parent, model(["a.bin"]));
    await expect(platform.writeFolder(parent, model(["a.bin", "b.bin"], new Error("stop")))).rejects.toThrow("stop");
    expect(readdirSync(parent)).toEqual(["a.bin", "spanwise.json"]);
    expect(readFileSync(join(parent, "a.bin"), "utf8")).toBe("a.bin");
  });

  test("refuses a file, and a folder that is not a model", async () => {
    const path = folderWith({ "config.cfg": "mine", "spanwise.json": "{}" });
    for (const target of [path, join(path, "config.cfg")]) {
      await expect(platform.writeFolder(target, model([]))).rejects.toMatchObject(
        failure("FILE_ERROR", "not a spanwise model"),
      );
    }
    expect(readFileSync(join(path, "config.cfg"), "utf8")).toBe("mine");
  });
});
