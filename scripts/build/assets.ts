// A bundler copies only the files that the code names one by one, so the build writes that list.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { MANIFEST, type Manifest } from "../../src/model/manifest.ts";

export interface Asset {
  key: string;
  /** From the package's root. */
  path: string;
}

/** Bundlers parse a .json and wrangler refuses an .onnx, but all pass a .bin through: other files get such a copy. */
export function collectAssets(): Asset[] {
  const manifest: Manifest = JSON.parse(readFileSync(`models/builtin/${MANIFEST}`, "utf8"));
  const model = [MANIFEST, ...Object.keys(manifest.files)].map((name) => {
    const key = `builtin/${name}`;
    if (name.endsWith(".bin")) return { key, path: `models/${key}` };
    const path = `dist/${key}.bin`;
    mkdirSync(dirname(path), { recursive: true });
    copyFileSync(`models/${key}`, path);
    return { key, path };
  });
  const wasm = readdirSync("wasm").filter((name) => name.endsWith(".wasm"));
  return [...wasm.map((name) => ({ key: `wasm/${name}`, path: `wasm/${name}` })), ...model];
}

const specifier = (asset: Asset, query = "") => JSON.stringify(`../../${asset.path}${query}`);

function table(assets: Asset[], value: (asset: Asset, index: number) => string): string {
  const rows = assets.map((asset, index) => `[${JSON.stringify(asset.key)}, ${value(asset, index)}]`);
  return `export const assets = new Map([${rows.join(",\n")}]);`;
}

const located = (asset: Asset, reference: string) =>
  `{ size: ${statSync(asset.path).size}, url: () => new URL(${reference}, import.meta.url) }`;

/**
 * Vite and webpack copy a file that is named in `new URL`; with no bundler, the URL is right as it is. The query keeps
 * Vite from making data: URLs of small files, which a Content-Security-Policy would block.
 */
export const asUrls = (assets: Asset[]) => table(assets, (asset) => located(asset, specifier(asset, "?no-inline")));

/** esbuild copies only a file that is imported, and gives its new path. */
export const asFileImports = (assets: Asset[]) =>
  assets.map((asset, index) => `import file${index} from ${specifier(asset)};\n`).join("") +
  table(assets, (asset, index) => located(asset, `file${index}`));

/** For wrangler. A Worker has no threads, so it gets no wasm for shared memory. */
export const asModules = (assets: Asset[]) =>
  table(
    assets.filter((asset) => !asset.key.endsWith("-shared.wasm")),
    (asset) => `() => import(${specifier(asset)})`,
  );
