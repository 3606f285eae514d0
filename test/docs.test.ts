import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import pkg from "../package.json";
import { LIMITS } from "../src/limits.ts";
import { folderWith, RUN_CLI, RUN_TYPESCRIPT, start } from "./cli/support.ts";
import { lacks } from "./support/needs.ts";

/*
 * A page's samples run in order, in one folder. A comment on the line above a block changes that:
 *   <!-- file: NAME -->        the block is saved as that file
 *   <!-- output -->            the block is what the sample before it prints
 *   <!-- needs: PATH -->       the sample reads this path of the repository, and is skipped without it
 *   <!-- not run: REASON -->   the sample cannot run offline within seconds
 */

const inRepository = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const read = (path: string) => readFileSync(inRepository(path), "utf8");
const PAGES = [
  "README.md",
  ...readdirSync(inRepository("docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

const SCRIPTS = { ts: "mts", typescript: "mts", js: "mjs", javascript: "mjs" };
const SHELLS = ["sh", "bash", "shell"];

function blocksOf(page: string) {
  const markdown = read(page);
  return [...markdown.matchAll(/((?:^ *<!--.*-->\n+)*)^( *)```(\w*).*\n([^]*?)^\2```$/gm)].map((match) => {
    const [, comments, indent, language, code] = match;
    const notes = [...comments.matchAll(/<!-- ([a-z ]+?)(?:: (.+?))? -->/g)].map(([, name, value = ""]) => [
      name,
      value,
    ]);
    return {
      place: `${page}:${markdown.slice(0, match.index + comments.length).split("\n").length}`,
      language,
      code: code.replace(new RegExp(`^${indent}`, "gm"), ""),
      notes: Object.fromEntries(notes),
    };
  });
}

/** A project in which the package and its command are this repository's source. */
function createProject() {
  const subpaths = Object.keys(pkg.exports).filter((subpath) => !subpath.endsWith(".json"));
  const shimOf = (subpath) => (subpath === "." ? "./index.js" : `${subpath}.js`);
  const folder = folderWith({
    "package.json": '{ "type": "module" }',
    "node_modules/.bin/spanwise": `#!/bin/sh\nexec ${[process.execPath, ...RUN_CLI].map((word) => `'${word}'`).join(" ")} "$@"\n`,
    "node_modules/spanwise/package.json": JSON.stringify({
      type: "module",
      exports: Object.fromEntries(subpaths.map((subpath) => [subpath, shimOf(subpath)])),
    }),
    ...Object.fromEntries(
      subpaths.map((subpath) => [
        `node_modules/spanwise/${shimOf(subpath)}`,
        `export * from "${pathToFileURL(inRepository(`src/${subpath}/index.ts`))}";`,
      ]),
    ),
  });
  chmodSync(join(folder, "node_modules/.bin/spanwise"), 0o755);
  symlinkSync(inRepository("checkpoints"), join(folder, "checkpoints"));
  return folder;
}

function runSample(folder: string, language: string, code: string) {
  const env = {
    PATH: join(folder, "node_modules/.bin") + delimiter + process.env.PATH,
    NODE_OPTIONS: RUN_TYPESCRIPT.join(" "),
    HF_HUB_OFFLINE: "1",
  };
  // npx would only look the command up, and must never fetch it.
  if (SHELLS.includes(language))
    return start(folder, "bash", ["-eo", "pipefail", "-c", `npx() { "$@"; }\n${code}`], { env }).ended;
  const script = `.sample.${SCRIPTS[language]}`;
  writeFileSync(join(folder, script), code);
  return start(folder, process.execPath, [script], { env }).ended;
}

describe.each(PAGES)("%s", (page) => {
  test("its samples run, and print what it shows", { timeout: 600_000 }, async () => {
    const folder = createProject();
    let printed: string | undefined;
    for (const { place, language, code, notes } of blocksOf(page)) {
      if ("output" in notes) {
        if (printed !== undefined) expect.soft(printed.trimEnd(), place).toBe(code.trimEnd());
        continue;
      }
      printed = undefined;
      if (notes.file) {
        mkdirSync(dirname(join(folder, notes.file)), { recursive: true });
        writeFileSync(join(folder, notes.file), code);
      } else if ((language in SCRIPTS || SHELLS.includes(language)) && !notes["not run"]) {
        if (notes.needs && lacks(place, inRepository(notes.needs))) continue;
        const { code: status, stdout, stderr } = await runSample(folder, language, code);
        expect.soft(status, `${place}\n${stderr}`).toBe(0);
        printed = stdout;
      }
    }
  });

  test("its links lead to files", () => {
    const prose = read(page).replace(/```[^]*?```|`[^`\n]*`/g, "");
    const targets = [...prose.matchAll(/\]\((?!\w+:|#)([^)#\s]+)/g)].map(([, target]) => target);
    expect(targets.filter((target) => !existsSync(inRepository(join(dirname(page), target))))).toEqual([]);
  });
});

test("the table of limits has each limit, with its value", () => {
  const units = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };
  const rows = [...read("docs/limits.md").matchAll(/^\|.*\| ([\d,]+)(?: ([KMG]iB))? +\| `(\w+)` +\|$/gm)];
  const stated = rows.map(([, digits, unit, name]) => [name, Number(digits.replaceAll(",", "")) * (units[unit] ?? 1)]);
  expect(Object.fromEntries(stated)).toEqual(LIMITS);
});
