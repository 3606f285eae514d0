import { parse } from "csv-parse/sync";
import { expect, test, vi } from "vitest";
import { duration, startProgress } from "../../src/cli/progress.ts";
import { textFields } from "../../src/cli/read/row.ts";
import { createFormatter } from "../../src/cli/tag/formats.ts";

function format(kind, record, entities = [], options = {}) {
  const formatter = createFormatter(kind, { columns: new Set(), title: "t", ...options });
  const row = { place: "here", fields: textFields(record), input: record.text };
  formatter.refuse?.(row);
  return formatter.row({ row, entities }, 0) + formatter.end(1);
}

test("cells that a spreadsheet would run become text, and numbers stay numbers", () => {
  const cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "＝1", "-5", "+1.5e3", "a=b"];
  const record = { text: "", "=name": "", ...Object.fromEntries(cells.map((cell, index) => [`c${index}`, cell])) };
  const [header, row] = parse(format("csv", record));
  expect(header[1]).toBe("'=name");
  expect(row.slice(2, -1)).toEqual([
    "'=1+1",
    "'+A1",
    "'-2+3",
    "'@SUM(A1)",
    "' =1",
    "'\t1",
    "'＝1",
    "-5",
    "+1.5e3",
    "a=b",
  ]);
});

test("a cell is quoted against every spreadsheet's separator", () => {
  expect(format("csv", { text: "a;=1" })).toBe('text,entities\n"a;=1",[]\n');
});

test("a field named like a result is kept under another name", () => {
  const record = { text: "a", entities: "gold", input_entities: "older" };
  expect(JSON.parse(format("jsonl", record))).toEqual({
    text: "a",
    input_input_entities: "gold",
    input_entities: "older",
    entities: [],
  });
});

test("a streamed row with a field that the table lacks is refused, not cut", () => {
  const formatter = createFormatter("csv", { columns: new Set(["text"]) });
  expect(formatter.refuse({ fields: textFields({ text: "a", late: "b" }) })).toMatch(/"late"/);
});

test.each(["pretty", "jsonl", "json"])("no control character gets through %s", (kind) => {
  const text = "Tom\u001B[2J\u009B2J\u0007\r\u202E";
  const output = format(kind, { text }, [{ text: "Tom", start: 0, end: 3, label: "\u001B]0;x" }]);
  expect(output).toMatch(/^[\n -~]*$/);
  if (kind === "jsonl") expect(JSON.parse(output).text).toBe(text);
});

test("pretty marks nested entities, with colours only where asked", () => {
  const entities = [
    { start: 0, end: 12, label: "bank", score: 0.9 },
    { start: 8, end: 12, label: "GPE" },
  ];
  const plain = "[Bank of [Oslo](GPE)](bank 0.90)\n";
  expect(format("pretty", { text: "Bank of Oslo" }, entities)).toBe(plain);
  const [first, ...coloured] = format("pretty", { text: "Bank of Oslo" }, entities, { colour: true }).split("\x1b");
  expect(coloured).toContainEqual(expect.stringMatching(/^\[1;3\dmOslo$/));
  expect(first + coloured.map((part) => part.replace(/^\[[\d;]+m/, "")).join("")).toBe(plain);
});

test("time left comes from this run's own pace", ({ onTestFinished }) => {
  const lines = [];
  vi.useFakeTimers();
  vi.stubGlobal("process", { ...process, env: {}, stderr: { isTTY: true, write: (text) => lines.push(text) } });
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
  const progress = startProgress("Tagging");
  progress.update(500, 1000);
  vi.advanceTimersByTime(20_000);
  progress.update(600, 1000, "9 rows/s");
  expect(lines).toEqual(["\r\x1b[KTagging  60%  9 rows/s  1 min 20 s left"]);
  expect(duration(7_260_000)).toBe("2 h 1 min");
});
