import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("adds no global or listener, prints nothing, leaves the host's tfjs alone, and lets the process end", async () => {
  const script = fileURLToPath(new URL("guest.ts", import.meta.url));
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["--import=tsx", script]);
  const { before, after, found } = JSON.parse(stdout);
  expect(found.map(({ text }) => text)).toEqual(["Laura Bennett", "London"]);
  expect(before.product).toEqual([
    [7, 10],
    [15, 22],
  ]);
  expect(after).toEqual(before);
  expect(stderr).toBe("");
});
