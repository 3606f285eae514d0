import { parse } from "csv-parse/sync";
import { existsSync, linkSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import pkg from "../../package.json";
import { load } from "../../src/index.ts";
import { folderWith, jsonLines, RUN_CLI, spanwise, start } from "./support.ts";

const TEXT = "\u{1F389}\u{1F389} Laura Bennett flew to London.";
let ner;
beforeAll(async () => {
  ner = await load();
  return () => ner.dispose();
});

test("--text gives the library's entities and tokens", async () => {
  const options = { types: ["person", "city"], threshold: { person: 0.2 }, offsets: "codepoints" };
  const args = [
    "tag",
    "--text",
    TEXT,
    "--types",
    "person, city",
    "--threshold",
    "person=0.2",
    "--offsets",
    "codepoints",
    "--tokens",
  ];
  const { stdout, stderr, code } = await spanwise(folderWith(), args);
  const entities = await ner.entities(TEXT, options);
  expect(entities[0]).toMatchObject({ text: "Laura Bennett", start: 3, end: 16 });
  const tokens = ner.tokenize(TEXT, { offsets: "codepoints" }).map(({ start, end }) => [start, end]);
  expect([jsonLines(stdout), stderr, code]).toEqual([[{ text: TEXT, entities, tokens }], "", 0]);
});

test("standard input: a bad row is named, the rest goes on, and the exit code says so", async () => {
  const input = `{"id":12345678901234567890,"text":${JSON.stringify(TEXT)}}\n{"text":\n{"text":["We","met"]}\n`;
  const { stdout, stderr, code } = await spanwise(folderWith(), ["tag", "--tokens"], { input });
  expect(stdout).toMatch(/^\{"id":12345678901234567890,/);
  expect(jsonLines(stdout)).toMatchObject([
    { entities: await ner.entities(TEXT) },
    {
      tokens: [
        [0, 2],
        [3, 6],
      ],
    },
  ]);
  expect(stderr).toMatch(/standard input, line 2: it is not JSON[^]*Tagged 2 rows and skipped 1/);
  expect(code).toBe(3);
});

test("a folder becomes one table with every field, and its own output is not read back", async () => {
  const folder = folderWith({
    "in/a.txt": TEXT,
    "in/b/c.csv": "Notes\nid;text\n7;=1+1",
    "in/d.json": '[{"text":"a"},{"text":"b","late":{"n":1}}]',
    "in/e.png": "",
    "in/.hidden.txt": "",
  });
  await spanwise(folder, ["tag", "in", "-o", "in/out.csv"]);
  const { stderr, code } = await spanwise(folder, ["tag", "in", "-o", "in/out.csv"]);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/Leaving out 1 file.*e\.png/)]);
  const rows = parse(readFileSync(join(folder, "in/out.csv")));
  expect(rows.map((row) => row.slice(0, -1))).toEqual([
    ["file", "text", "id", "late"],
    [join("in", "a.txt"), TEXT, "", ""],
    ["", "'=1+1", "7", ""],
    ["", "a", "", ""],
    ["", "b", "", '{"n":1}'],
  ]);
  expect(JSON.parse(rows[1].at(-1))).toEqual(await ner.entities(TEXT));
});

test("an .html output is a page", async () => {
  const folder = folderWith({ "a.txt": TEXT });
  await spanwise(folder, ["tag", "a.txt", "-o", "a.html", "--offsets", "codepoints"]);
  expect(readFileSync(join(folder, "a.html"), "utf8")).toMatch(/data-label="PERSON">Laura Bennett<\/mark>/);
});

test("a run that is killed three times and resumed gives the bytes of an unbroken one", async () => {
  const rows = Array.from({ length: 120 }, (_, id) => (id === 5 ? "5,a,b" : `${id},"Ticket ${id}\nfrom Zoë in Leeds"`));
  const folder = folderWith({ "in.csv": `id,text\n${rows.join("\n")}\n` });
  const args = ["tag", "in.csv", "--types", "person,city", "--threads", "1", "-o"];
  const content = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : "");
  const rowsSaved = () => JSON.parse(content(".out.csv.resume") || "{}").rows ?? 0;
  expect((await spanwise(folder, [...args, "whole.csv"])).code).toBe(3);

  // A clock that runs fast makes checkpoints frequent, and the kill comes from within, so that it is never too late.
  const killAfter = (writes) =>
    `data:text/javascript,${encodeURIComponent(`
    import { open } from "node:fs/promises";
    const file = await open(process.execPath);
    const prototype = Object.getPrototypeOf(file), write = prototype.writeFile;
    await file.close();
    let count = 0;
    performance.now = () => count * 100;
    prototype.writeFile = async function (text) {
      if (++count < ${writes}) return write.call(this, text);
      await write.call(this, text.slice(0, 9));
      process.kill(process.pid, "SIGKILL");
    };`)}`;
  for (const writes of [23, 31, 42]) {
    const before = rowsSaved();
    const { code } = await start(folder, process.execPath, [
      "--import",
      killAfter(writes),
      ...RUN_CLI,
      ...args,
      "out.csv",
      "--resume",
    ]).ended;
    expect([code, rowsSaved() > before]).toEqual([null, true]);
  }

  const otherOptions = await spanwise(folder, [...args, "out.csv", "--resume", "--threshold", "0.4"]);
  expect(otherOptions).toMatchObject({ code: 2, stderr: expect.stringMatching(/--threshold changed/) });
  expect((await spanwise(folder, [...args, "out.csv", "--resume"])).code).toBe(3);
  expect(content("out.csv")).toBe(content("whole.csv"));
  expect(parse(content("out.csv"))).toHaveLength(120);

  writeFileSync(join(folder, "in.csv"), content("in.csv").replace("Leeds", "Lyons"));
  expect((await spanwise(folder, [...args, "out.csv", "--resume"])).stderr).toMatch(/the input changed/);
});

test("neither the input nor an earlier output is lost to a mistake", async () => {
  const files = { "in.csv": "id,body\n1,a\n", "old.jsonl": "earlier\n" };
  const folder = folderWith(files);
  linkSync(join(folder, "in.csv"), join(folder, "alias.csv"));
  expect(await spanwise(folder, ["tag", "in.csv", "-o", "alias.csv"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/also an input/),
  });
  expect(await spanwise(folder, ["tag", "in.csv", "-o", "old.jsonl"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/"id", "body"/),
  });
  for (const [name, content] of Object.entries(files)) expect(readFileSync(join(folder, name), "utf8")).toBe(content);
});

test("a reader that stops early is no failure", async () => {
  const folder = folderWith({ "in.txt": "a\n".repeat(20_000) });
  const { child, ended } = start(folder, process.execPath, [...RUN_CLI, "tag", "in.txt", "--input-format", "lines"]);
  child.stdout.once("data", () => child.stdout.destroy());
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});

test("convert saves a model that tag loads", async () => {
  const folder = folderWith();
  const builtIn = new URL("../../models/builtin", import.meta.url).pathname;
  expect((await spanwise(folder, ["convert", builtIn, "copy"])).code).toBe(0);
  const { stdout } = await spanwise(folder, ["tag", "--model", "copy"], { input: TEXT });
  expect(jsonLines(stdout)).toEqual([{ text: TEXT, entities: await ner.entities(TEXT) }]);
});

test.each([
  [["--version"], 0, pkg.version],
  [["--help"], 0, /tag .*\n[^]*restore /],
  [["tga"], 2, /"tga" is not a command.*tag/],
  [["tag", "--typs", "a"], 2, /--typs.*spanwise tag --help/],
  [["tag", "--text", "a", "--format", "xml"], 2, /one of pretty, jsonl/],
  [["tag", "--text", "a", "--threshold", "0.3"], 2, /threshold/],
  [["tag", "--text", "a", "--resume"], 2, /--resume needs/],
  [["tag", "\u001B[2J.csv"], 1, /^spanwise: Cannot read \\u001b\[2J\.csv: no such file/],
  [["tag", "--text", "a", "-o", "absent/a.html"], 1, /Cannot write absent/],
  [["convert", "a"], 2, /FOLDER is missing/],
  [["pull", "./absent"], 1, /absent/],
])("%j exits with %i", async (args, code, message) => {
  const result = await spanwise(folderWith(), args);
  expect(result.code).toBe(code);
  expect(code === 0 ? result.stdout : result.stderr).toMatch(message);
});
