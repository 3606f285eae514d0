import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, inject, test } from "vitest";
import { scratch } from "../store/support.ts";
import { APP, ROOT, run, WORKSPACE } from "./support/project.ts";

const INSTALL = ["install", "--prefer-offline", "--no-audit", "--no-fund"];

async function expectTags(folder) {
  const text = "Laura Bennett flew to London.";
  const { stdout } = await run(folder, "npx", "--no", "spanwise", "tag", "--text", text, "--types", "person,city");
  expect(JSON.parse(stdout).entities.map((entity) => entity.text)).toEqual(["Laura Bennett", "London"]);
}

describe("the tarball", () => {
  test("passes publint", () => run(WORKSPACE, "publint", "--strict", inject("tarball")));

  test("passes attw", () => run(WORKSPACE, "attw", "--no-definitely-typed", inject("tarball")));

  test("brings no install script, binary, optional dependency or protobufjs 6", () => {
    const modules = join(APP, "node_modules");
    const { packages } = JSON.parse(readFileSync(join(modules, ".package-lock.json"), "utf8"));
    expect(packages).toHaveProperty(["node_modules/spanwise"]);
    for (const [path, { version, hasInstallScript, optionalDependencies, os, cpu }] of Object.entries(packages)) {
      expect({ path, hasInstallScript, optionalDependencies, os, cpu }).toEqual({ path });
      expect(`${path}@${version}`).not.toMatch(/protobufjs@6\.|tensorflow/);
    }
    expect(
      readdirSync(modules, { recursive: true }).filter((name) => /\.(node|so|dll|dylib|exe)$|binding\.gyp$/.test(name)),
    ).toEqual([]);
  });

  test("gives the command", () => expectTags(APP));

  test("gives `require` what it gives `import`, at every entry point", async () => {
    const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    const names = Object.keys(exports)
      .filter((path) => !path.endsWith(".json"))
      .map((path) => `spanwise${path.slice(1)}`);
    const source = `for (const name of ${JSON.stringify(names)}) import(name).then((imported) => {
      const entries = Object.entries(imported);
      console.log(entries.length > 0 && entries.every(([key, value]) => require(name)[key] === value));
    });`;
    expect((await run(APP, "node", "--input-type=commonjs", "--eval", source)).stdout).toBe(
      "true\n".repeat(names.length),
    );
  });

  test("has types that check, in ES modules and in CommonJS", async () => {
    const folder = join(APP, "typed");
    const source = `import { load, type Entity } from "spanwise";
      import { createRedactor } from "spanwise/redact";
      import "spanwise/render";
      import "spanwise/eval";
      import "spanwise/train";
      export async function main(): Promise<Entity[]> {
        const ner = await load();
        createRedactor(ner);
        // @ts-expect-error
        await ner.entities(42);
        return ner.entities("Paris", { types: ["city"] });
      }`;
    mkdirSync(folder);
    for (const name of ["a.mts", "b.cts"]) writeFileSync(join(folder, name), source);
    const compilerOptions = { strict: true, noEmit: true, module: "node16", target: "es2022", types: [] };
    writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
    await run(folder, join(ROOT, "node_modules/.bin/tsc"));
  });
});

// These two take what is committed, not the working tree. They sit outside the workspace, so they see none of its tools.
test("installs from a git URL", async () => {
  const folder = scratch();
  writeFileSync(join(folder, "package.json"), '{ "private": true }');
  await run(folder, "npm", ...INSTALL, `git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}`);
  await expectTags(folder);
});

test("a fresh clone tags a text with nothing but npm", async () => {
  const folder = scratch();
  await run(folder, "git", "clone", "--depth=1", pathToFileURL(ROOT).href, ".");
  await run(folder, "npm", ...INSTALL);
  await expectTags(folder);
});
