import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { memoryFile } from "../../src/bytes.ts";
import { readConfig } from "../../src/import/formats/config.ts";
import { isBinary, readIntegerMap, readMsgpack } from "../../src/import/formats/msgpack.ts";
import { readNpyMatrix } from "../../src/import/formats/npy.ts";
import { readStateDict } from "../../src/import/formats/pickle.ts";
import { readTorchWeights } from "../../src/import/formats/torch.ts";
import { floatBytes, msgpack, npy, pickledStateDict, torchZip, utf8 } from "../support/tiny-formats.ts";
import { refusalOf } from "./support.ts";

const file = (bytes) => memoryFile("sample", typeof bytes === "string" ? utf8(bytes) : Uint8Array.from(bytes));
const whole = (range) => range.read(0, range.size);
const TENSORS = { a: { dims: [2, 3], data: [1, 2, 3, 4, 5, 6] }, b: { dims: [300], data: Array(300).fill(0.5) } };

describe("msgpack", () => {
  async function filled(value) {
    if (isBinary(value)) return whole(value);
    if (value instanceof Map) return new Map(await filled([...value]));
    return Array.isArray(value) ? Promise.all(value.map(filled)) : value;
  }

  test("reads back any value", async () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, true, false, 0.25, -1e300, "\uFEFFa", 200, -100, 40_000, -30_000, 2 ** 31, -(2 ** 31)),
        fc.maxSafeInteger(),
        fc.bigInt(2n ** 53n, 2n ** 64n - 1n),
        fc.string({ unit: "grapheme", size: "medium" }),
        fc.uint8Array({ maxLength: 300, size: "max" }),
        fc.array(tie("value"), { maxLength: 18, size: "max" }),
        fc.array(fc.tuple(fc.oneof(fc.string(), fc.nat()), tie("value"))).map((entries) => new Map(entries)),
      ),
    }));
    const readsBack = async (sample) => {
      expect(await filled(await readMsgpack(file(msgpack(sample))))).toEqual(sample);
    };
    await fc.assert(fc.asyncProperty(value, readsBack), { seed: 1, numRuns: 200 });
  });

  test("reads values that straddle or outgrow its window", async () => {
    const sample = [
      "x".repeat(200_000),
      ...Array.from({ length: 20_000 }, (_, at) => (at % 2 ? `é${at}` : at * 2 ** 30)),
    ];
    expect(await readMsgpack(file(msgpack(sample)))).toEqual(sample);
  });

  test("leaves binary data unread", async () => {
    const source = file(msgpack({ big: new Uint8Array(2 ** 22), after: 1 }));
    let read = 0;
    const counted = { ...source, read: (offset, length) => ((read += length), source.read(offset, length)) };
    expect((await readMsgpack(counted)).get("after")).toBe(1);
    expect(read).toBeLessThan(2 ** 17);
  });

  test("reads a map of integers as halves", async () => {
    const entries = [
      [5, 0],
      [432, 200],
      [2 ** 32 - 1, 70_000],
      [0xfedcba98_76543210n, 1],
    ];
    const { keys, values } = await readIntegerMap(file(msgpack(new Map(entries))));
    expect([...keys]).toEqual([5, 0, 432, 0, 2 ** 32 - 1, 0, 0x76543210, 0xfedcba98]);
    expect([...values]).toEqual([0, 200, 70_000, 1]);
  });

  test.each([
    ["a list that claims four billion items", [0xdd, 0xff, 0xff, 0xff, 0xff], /truncated/],
    ["a string that claims four billion bytes", [0xdb, 0xff, 0xff, 0xff, 0xff], /truncated/],
    ["endless nesting", Array(100_000).fill(0x91), /deeper/],
    ["an extension type", [0xd4, 1, 1], /tag 0xd4/],
    ["bytes after the value", [1, 2], /bytes follow/],
  ])("refuses %s", async (_, bytes, message) => {
    expect((await refusalOf(readMsgpack(file(bytes)))).message).toMatch(message);
  });
});

describe("PyTorch's files", () => {
  test("locates each tensor", async () => {
    const weights = await readTorchWeights(file(torchZip(TENSORS)));
    for (const [name, { dims, data }] of Object.entries(TENSORS)) {
      expect(weights.get(name).dims).toEqual(dims);
      expect(await whole(weights.get(name).bytes)).toEqual(floatBytes(data));
    }
  });

  test.each([
    ["os.system", pickledStateDict(TENSORS, "os\nsystem")],
    ["builtins.eval", "cbuiltins\neval\nX\x01\0\0\x001(tR."],
    ["subprocess.Popen", "(isubprocess\nPopen\n."],
    ["torch.HalfStorage", "ctorch\nHalfStorage\n."],
  ])("refuses a pickle that names %s", async (name, pickle) => {
    expect((await refusalOf(readStateDict(file(pickle)))).message).toContain(`its pickle names "${name}"`);
  });

  test("refuses a tensor that is larger than its storage", async () => {
    const pickle = pickledStateDict({ a: { dims: [2 ** 30, 2], data: [] } });
    expect((await refusalOf(readTorchWeights(file(torchZip(TENSORS, pickle))))).message).toMatch(/truncated/);
  });
});

describe("npy", () => {
  test("locates a matrix", async () => {
    const { dims, bytes } = await readNpyMatrix(file(npy(TENSORS.a)));
    expect([dims, await whole(bytes)]).toEqual([[2, 3], floatBytes(TENSORS.a.data)]);
  });

  test.each([
    ["<f4", "<f8"],
    ["False", "True "],
  ])("refuses a header with %s changed to %s", async (from, to) => {
    const bytes = Buffer.from(Buffer.from(npy(TENSORS.a)).toString("latin1").replace(from, to), "latin1");
    expect((await refusalOf(readNpyMatrix(file(bytes)))).message).toMatch(/row-major float32/);
  });
});

describe("config.cfg", () => {
  const CONFIG = [
    "# A comment",
    "[sizes]",
    "width = 96",
    "[sizes.inner]",
    'name = "x"',
    "[main]",
    "dot = ${sizes.width}",
    'inline = {"width": ${sizes:width}}',
    "section = ${sizes.inner}",
    "list = [",
    '    "a",',
    '    "b"]',
    "bare: some words",
    "__proto__ = 1",
  ];

  test.each([
    ["as spaCy writes it", CONFIG.join("\n")],
    ["saved on Windows", `\uFEFF${CONFIG.join("\r\n\r\n")}`],
  ])("resolves references %s", async (_, text) => {
    const { main } = await readConfig(file(text), ["main"]);
    expect(Object.entries(main)).toEqual([
      ["dot", 96],
      ["inline", { width: 96 }],
      ["section", { name: "x" }],
      ["list", ["a", "b"]],
      ["bare", "some words"],
      ["__proto__", 1],
    ]);
  });

  const doubling = Array.from({ length: 30 }, (_, at) => `v${at} = [\${main.v${at + 1}}, \${main.v${at + 1}}]`);
  test.each([
    ["a cycle", "[main]\na = ${main.a}", /never end/],
    ["references that multiply", `[main]\n${doubling.join("\n")}\nv30 = 1`, /never end/],
    ["a reference to nothing", "[main]\na = ${other.b}", /lacks "other.b"/],
    ["a stray line", "[main]\nwords", /line 2/],
  ])("refuses %s", async (_, text, message) => {
    expect((await refusalOf(readConfig(file(text), ["main"]))).message).toMatch(message);
  });
});
