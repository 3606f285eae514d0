import { test } from "vitest";
import { checkpoint, lacks } from "../support/needs.ts";
import { EWT, expectEwt } from "./support.ts";

for (const size of ["sm", "md"]) {
  const folder = checkpoint(`en_core_web_${size}`);
  test.skipIf(lacks(`${size} on EWT`, EWT, folder))(`${size} equals spaCy on all of EWT dev`, () =>
    expectEwt(folder, size),
  );
}
