import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { readRows } from "../../src/cli/read/rows.ts";
import { folderWith } from "./support.ts";

// Small enough to reach in a test.
vi.mock("../../src/limits.ts", () => ({ LIMITS: { textLength: 200_000, rowLength: 300_000 } }));

async function read(name: string, content: string | Uint8Array, options = {}) {
  const folder = folderWith({ [name]: content });
  const result = { records: [], inputs: [], bad: [], notes: [], json: [] };
  const onNote = (note) => result.notes.push(note);
  for await (const row of readRows([{ path: join(folder, name) }], { ...options, onNote })) {
    if ("problem" in row) {
      result.bad.push(`${row.place.slice(folder.length + 1)}: ${row.problem}`);
      continue;
    }
    result.records.push(Object.fromEntries([...row.fields].map(([key, json]) => [key, JSON.parse(json)])));
    result.json.push([...row.fields]);
    result.inputs.push(row.input);
  }
  return result;
}

describe("tables", () => {
  const CLEAN = 'id,text\n1,"Renée, in Rome"\n2,\n3,"two\nlines"\n';
  const RECORDS = [
    { id: "1", text: "Renée, in Rome" },
    { id: "2", text: "" },
    { id: "3", text: "two\nlines" },
  ];

  test.each([
    ["as it should be", CLEAN],
    ["semicolons", 'id;text\n1;Renée, in Rome\n2;\n3;"two\nlines"\n'],
    ["tabs", 'id\ttext\n1\tRenée, in Rome\n2\t\n3\t"two\nlines"'],
    ["a byte-order mark and quotes everywhere", '\uFEFF"id","text"\n"1","Renée, in Rome"\n"2",""\n"3","two\nlines"\n'],
    ["mixed line ends", 'id,text\r\n1,"Renée, in Rome"\r2,\n3,"two\nlines"\r\n'],
    ["empty rows", '\nid,text\n\n1,"Renée, in Rome"\n  \n,\n2,\n3,"two\nlines"\n,,,\n'],
    ["spaces after separators", 'id, text\n1, "Renée, in Rome"\n2, \n3, "two\nlines"\n'],
    ["a separator at each end", 'id,text,\n1,"Renée, in Rome",\n2,,\n3,"two\nlines"\n'],
    ["Excel's separator line", `sep=,\n${CLEAN}`],
    ["a title", `Notes from March,\n\n${CLEAN}`],
    ["a title that is the column's name", `Text\n${CLEAN}`],
  ])("%s", async (_, content) => {
    expect(await read("t.csv", content)).toMatchObject({
      records: RECORDS,
      inputs: RECORDS.map(({ text }) => text),
      bad: [],
    });
  });

  test("packed, or in another encoding", async () => {
    expect((await read("t.CSV.gz", gzipSync(CLEAN))).records).toEqual(RECORDS);
    expect((await read("t.csv", Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), { encoding: "utf-16le" })).records).toEqual(
      RECORDS,
    );
    expect(
      (await read("t.csv", Buffer.from("text\n\x93Ren\xE9e\x94", "latin1"), { encoding: "windows-1252" })).inputs,
    ).toEqual(["“Renée”"]);
  });

  test("what is above the header is mentioned", async () => {
    expect((await read("t.csv", `Notes\n\n${CLEAN}`)).notes).toEqual([expect.stringMatching(/header is on line 3/)]);
  });

  test("the column is found in any case, and keeps its name", async () => {
    expect((await read("t.csv", "ID, Body \n1, Rome", { column: "body" })).records).toEqual([
      { ID: "1", Body: "Rome" },
    ]);
  });

  test("in a table of one column, separators are text", async () => {
    expect((await read("t.csv", 'text\ncall, text, or write\n"a; b"\n')).inputs).toEqual([
      "call, text, or write",
      "a; b",
    ]);
  });

  test("no cell is lost to a blank, repeated or odd name", async () => {
    const { json } = await read("t.csv", ",a,a,__proto__,text,\n0,1,2,3,4,5");
    expect(json[0].map(([name]) => name)).toEqual(["column_1", "a", "a_3", "__proto__", "text", "column_6"]);
  });

  test("a bad row costs only itself, and has its line", async () => {
    const rows = [
      "id,text",
      '1,"a\r\nb"',
      "2,too,many",
      "3",
      '4,"never closed',
      '5,5" nail',
      '6,"fine"',
      '7,"open at the end',
      "8,last",
    ];
    const { inputs, bad } = await read("t.csv", rows.join("\r\n"));
    expect(bad.map((message) => message.slice(0, 27))).toEqual([
      "t.csv, line 4: it has 3 cel",
      "t.csv, line 5: it has 1 cel",
      "t.csv, line 6: a quote open",
      "t.csv, line 9: a quote open",
    ]);
    expect(inputs).toEqual(["a\r\nb", '5" nail', "fine", "last"]);
  });

  test("so does a text past the limit", async () => {
    const result = await read("t.csv", `text\n${"a".repeat(200_001)}\nb`);
    expect(result).toMatchObject({ inputs: ["b"], bad: ["t.csv, line 2: its text is over 200,000 characters"] });
  });

  test("any cells come back as they were written", async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'a é,;\t"\r\n|', "\u{1F389}") });
    await fc.assert(
      fc.asyncProperty(fc.array(cell, { minLength: 1 }), fc.constantFrom(",", ";", "\t"), async (cells, delimiter) => {
        const table = stringify([["text", "id"], ...cells.map((text) => [text, "x"])], { delimiter });
        expect((await read("t.csv", table)).inputs).toEqual(cells);
      }),
      { seed: 5, numRuns: 60 },
    );
  });

  test("a CRLF that falls between two reads is one line end", async () => {
    const long = "a".repeat(65_536 - "id,text\r\n1,\r".length);
    expect(await read("t.csv", `id,text\r\n1,${long}\r\n2\r\n`)).toMatchObject({
      inputs: [long],
      bad: [expect.stringMatching(/line 3/)],
    });
  });
});

describe("JSON", () => {
  const RECORDS = [
    { id: 1, Text: "Renée" },
    { Text: "Rome", more: { a: [1, ","] } },
  ];
  const lines = RECORDS.map((record) => JSON.stringify(record)).join("\r\n\r\n");

  test.each([
    ["t.jsonl", `\uFEFF${lines}`],
    ["t.json", JSON.stringify(RECORDS)],
    ["t.json", JSON.stringify(RECORDS, null, 2)],
    ["t.json", lines],
    ["t.jsonl", JSON.stringify(RECORDS, null, 2)],
    ["t.jsonl", RECORDS.map((record) => JSON.stringify(record, null, 2)).join("\n")],
    ["no-extension", lines],
  ])("%s: %j", async (name, content) => {
    expect(await read(name, content)).toMatchObject({ records: RECORDS, inputs: ["Renée", "Rome"], bad: [] });
  });

  test.each(["%", "[%]"])("numbers keep their digits, and fields their order, in %s", async (frame) => {
    const { json } = await read(
      "t.json",
      frame.replace("%", '{"id": 12345678901234567890, "2": [1.50, 1e999], "text": "\\ud83d"}'),
    );
    expect(json).toEqual([
      [
        ["id", "12345678901234567890"],
        ["2", "[1.50,1e999]"],
        ["text", '"\\ud83d"'],
      ],
    ]);
  });

  test("null is an empty text, a list is words, and a bare string is a text", async () => {
    expect((await read("t.jsonl", '{"text":null}\n{"text":["a","b"]}\n"c"')).inputs).toEqual(["", ["a", "b"], "c"]);
  });

  test("a bad record costs only itself, and has its line", async () => {
    const { inputs, bad } = await read(
      "t.jsonl",
      '{"text":"cut\n{"text":"a"}\n{"body":"b"}\n{"text":7}\nnull\n{"text":"c"}',
    );
    expect(inputs).toEqual(["a", "c"]);
    expect(bad).toEqual(
      [/line 1: it is not JSON/, /line 3: .*fields are "body"/, /line 4: .* a number/, /line 5: it is null/].map(
        (pattern) => expect.stringMatching(pattern),
      ),
    );
    expect((await read("t.json", '[{"text":"a"},\n{"text":"b","n":1 2},\n{"text":"c"}]')).bad).toEqual([
      expect.stringMatching(/line 2, record 2/),
    ]);
  });
});

test("a text file is one text, or one a line", async () => {
  expect((await read("t.txt", "[a]\r\n\r\n{b}")).inputs).toEqual(["[a]\r\n\r\n{b}"]);
  expect((await read("t.txt", "a\r\n\r\nb", { format: "lines" })).inputs).toEqual(["a", "", "b"]);
  expect((await read("note", "Call, text, or write.")).inputs).toEqual(["Call, text, or write."]);
  expect((await read("export", "id;text\n1;a")).inputs).toEqual(["a"]);
});

test.each([
  ["a missing column", "t.csv", "Title\nid;body\n1;a", /no column "text".*line 2.*"id", "body"/],
  [
    "a column that is only a value",
    "t.csv",
    "id,kind,body\n1,text,a\n2,image,b",
    /no column "text".*"id", "kind", "body"/,
  ],
  ["a column named twice", "t.csv", "text,text\na,b", /2 columns named "text"/],
  ["a missing field", "t.jsonl", '{"id":1,"body":"a"}\n{"id":2}', /line 1: .*no field "text".*"id", "body"/],
  [
    "bytes that are not UTF-8",
    "t.csv",
    Buffer.from("text\r\na\rRen\xE9e\n", "latin1"),
    /line 3: .*not UTF-8.*--encoding/,
  ],
  ["a character cut off", "t.txt", Buffer.from("a\n\xC3", "latin1"), /line 2: .*not UTF-8/],
  ["UTF-16", "t.txt", Buffer.from("\uFEFFa", "utf16le"), /line 1: .*--encoding/],
  ["an array cut off", "t.json", '[\n{"text":"a"},\n{"text":"b', /line 3: .*ends before/],
  ["an array with a stray word", "t.json", '[\n{"text":"a"},\noops]', /line 3: this is not JSON/],
  ["a damaged archive", "t.csv.gz", "text", /Cannot read .*t\.csv\.gz/],
  ["a text past the limit", "t.txt", "a".repeat(200_001), /over 200,000/],
  ["a line past the limit", "t.jsonl", "a".repeat(300_001), /line 1 is over 300,000/],
  ["a record past the limit", "t.json", `["${"a".repeat(400_000)}"]`, /record 1 is over 300,000/],
])("refuses %s", async (_, name, content, message) => {
  await expect(read(name, content)).rejects.toMatchObject({
    name: "SpanwiseError",
    message: expect.stringMatching(message),
  });
});
