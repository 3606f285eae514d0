import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => readFileSync(join(root, path), "utf8");
const OPEN_TO_ALL = ["errors.ts", "limits.ts", "bytes.ts", "json-values.ts", "types.ts"];

const table = read("docs/architecture.md").split("## Folders")[1].split("\n## ")[0];
const allowed = new Map(
  [...table.matchAll(/^\| `([\w.]+)` \|.*\|(.*)\|$/gm)].map(([, part, list]) => [part, list.match(/[\w.]+/g) ?? []]),
);

function importsOf(file) {
  const found = read(`src/${file}`).matchAll(/^(?:import|export) (?!type )[^;]*?from "([^"]+)"|import\("([^"]+)"\)/gm);
  return [...found].map((match) => match[1] ?? match[2]);
}

test("the table has a row for every part of src", () => {
  const parts = readdirSync(join(root, "src")).filter((part) => !OPEN_TO_ALL.includes(part));
  expect([...allowed.keys()].sort()).toEqual(parts.sort());
});

test("every import is one that the table allows", () => {
  const files = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".ts"),
  );
  const breaches = files
    .map((file) => file.replaceAll("\\", "/"))
    .flatMap((file) => {
      const [part] = file.split("/");
      const mayUse = (other) => [part, "..", ...OPEN_TO_ALL, ...(allowed.get(part) ?? [])].includes(other);
      const isAllowed = (specifier) => {
        if (specifier.startsWith("node:")) return part === "platform" || part === "cli";
        if (specifier === "#platform") return mayUse("platform");
        return !specifier.startsWith(".") || mayUse(posix.join(posix.dirname(file), specifier).split("/")[0]);
      };
      return importsOf(file)
        .filter((specifier) => !isAllowed(specifier))
        .map((specifier) => `${file} imports ${specifier}`);
    });
  expect(breaches).toEqual([]);
});
