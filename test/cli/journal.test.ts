import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openResumable } from "../../src/cli/tag/journal.ts";
import journal from "./journal-v1.json";
import { folderWith } from "./support.ts";

const JOB = { "--format": "jsonl" };
const stopped = (output: string, saved = JSON.stringify(journal)) =>
  join(folderWith({ out: output, ".out.resume": saved }), "out");

test("what was written after the last checkpoint is written again, once", async () => {
  const path = stopped("one\ntw");
  const output = await openResumable(path, JOB, true);
  expect(output.rowsDone).toBe(1);
  await output.write("twö\n");
  await output.finish("end\n");
  await output.close();

  const again = await openResumable(path, JOB, true);
  expect(again.rowsDone).toBe(2);
  await again.finish("end\n");
  await again.close();
  expect(readFileSync(path, "utf8")).toBe("one\ntwö\nend\n");
});

test.each([
  ["other options", () => openResumable(stopped("one\n"), { "--format": "csv" }, true), /--format changed/],
  ["an edited output", () => openResumable(stopped("One\n"), JOB, true), /changed after the run/],
  ["a shortened output", () => openResumable(stopped("on"), JOB, true), /changed after the run/],
  ["a damaged journal", () => openResumable(stopped("one\n", "{"), JOB, true), /missing or unreadable/],
  ["to throw an unfinished run away", () => openResumable(stopped("one\n"), JOB, false), /1 row .*--resume/],
])("refuses %s", async (_, open, message) => {
  await expect(open()).rejects.toThrow(message);
});
