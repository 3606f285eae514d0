import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, posix } from "node:path";
import { ENTRIES } from "./entries.ts";

const SCRATCH = "dist/declarations";

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/**
 * Writes the declarations that the entry points reach, to dist/types for `import` and to dist/require for `require`.
 * The latter's modules only hand on the ES modules, so both ways get the same classes and the same memory.
 */
export function writeTypes(): void {
  const flags = "--noEmit false --declaration --emitDeclarationOnly --noCheck --rootDir . --outDir".split(" ");
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags, SCRATCH], { stdio: "inherit" });

  const reached = new Set(Object.values(ENTRIES));
  for (const source of reached) {
    const name = source.replace(/\.ts$/, ".d.ts");
    const text = readFileSync(`${SCRATCH}/${name}`, "utf8").replace(/"(\.\.?\/[^"]+)\.ts"/g, (_, path: string) => {
      reached.add(posix.join(posix.dirname(source), `${path}.ts`));
      return `"${path}.js"`;
    });
    const libraries = /\bDisposable\b|Symbol\.dispose/.test(text) ? '/// <reference lib="esnext.disposable" />\n' : "";
    for (const folder of ["types", "require"]) write(name.replace("src", `dist/${folder}`), libraries + text);
  }
  rmSync(SCRATCH, { recursive: true });

  write("dist/require/package.json", '{ "type": "commonjs", "sideEffects": false }\n');
  for (const [name, source] of Object.entries(ENTRIES)) {
    const path = source.replace("src", "dist/require").replace(/\.ts$/, ".js");
    write(path, `module.exports = require("${posix.relative(posix.dirname(path), `dist/node/${name}.js`)}");\n`);
  }
}
