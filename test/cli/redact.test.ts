import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, spanwise } from "./support.ts";

test("a file comes back byte for byte, through a map that only its owner can read", async () => {
  const text = "\uFEFFOliver Grant wrote from oliver@example.com.\r\nproject heron is T-17, see [PERSON_1]";
  const folder = folderWith({ "in.txt": text, "terms.txt": "\uFEFFProject Heron \r\n\r\n", "map.json": "" });
  const { stdout: safe } = await spanwise(folder, [
    "redact",
    "in.txt",
    "--map",
    "map.json",
    "--terms",
    "terms.txt",
    "--pattern",
    "T\\-\\d+",
  ]);
  expect(safe).toBe("\uFEFF[PERSON_1] wrote from [EMAIL_1].\r\n[TERM_1] is [PATTERN_1], see [LITERAL_1]");
  expect(statSync(join(folder, "map.json")).mode & 0o777).toBe(0o600);
  expect((await spanwise(folder, ["restore", "--map", "map.json"], { input: safe })).stdout).toBe(text);
});

test("runs that share a map, even after one was killed, never share a placeholder", async () => {
  const folder = folderWith({ ".map.json.lock": String(spawnSync(process.execPath, ["--version"]).pid) });
  const texts = ["a@example.com", "b@example.com", "c@example.com"];
  const results = await Promise.all(
    texts.map((text) => spanwise(folder, ["redact", "--text", text, "--map", "map.json"])),
  );
  const { placeholders } = JSON.parse(readFileSync(join(folder, "map.json"), "utf8"));
  expect(results.map(({ stdout }) => placeholders[stdout])).toEqual(texts);
});

test.each([
  [["redact", "in.txt"], /needs --map/],
  [["redact", "in.txt", "--map", "in.txt"], /also an input/],
  [["redact", "in.txt", "--map", "m", "-o", "./m"], /different files/],
  [["redact", "--text", "a", "--map", "in.txt"], /in.txt is not a redaction map/],
  [["redact", "in.txt", "--map", "absent/m"], /Cannot write absent/],
  [["restore", "in.txt", "--map", "m"], /Cannot read m/],
])("%j fails, prints no text and changes nothing", async (args, message) => {
  const folder = folderWith({ "in.txt": "Oliver Grant" });
  const { code, stdout, stderr } = await spanwise(folder, args);
  expect([code > 0, stdout, stderr]).toEqual([true, "", expect.stringMatching(message)]);
  expect(stderr).not.toContain("Oliver");
  expect(readFileSync(join(folder, "in.txt"), "utf8")).toBe("Oliver Grant");
});
