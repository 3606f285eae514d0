import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { build, type Plugin } from "esbuild";
import { asUrls, collectAssets } from "../../scripts/build/assets.ts";
import type { Precision } from "../../src/runtime/types.ts";

/** In a process of its own, since a child starts with its parent's peak memory. */
function run(command: string, ...args: string[]): void {
  execFileSync(command, args, { stdio: ["ignore", 2, 2] });
}

export function converted(name: string, precision: Precision): string {
  const folder = `checkpoints/bench/${name}-${precision}`;
  if (!existsSync(folder)) {
    run(
      process.execPath,
      "--import=tsx",
      "src/cli/main.ts",
      "convert",
      `checkpoints/${name}`,
      folder,
      `--precision=${precision}`,
    );
  }
  return folder;
}

/** The export's encoder, after onnxruntime's own dynamic quantization. */
export function onnxRuntimeInt8(): string {
  const file = "checkpoints/bench/encoder-int8.onnx";
  if (!existsSync(file)) {
    mkdirSync("checkpoints/bench", { recursive: true });
    const script = "import sys; from onnxruntime.quantization import quantize_dynamic; quantize_dynamic(*sys.argv[1:])";
    run("checkpoints/python/bin/python", "-c", script, "checkpoints/export/encoder.onnx", `${file}.partial`);
    renameSync(`${file}.partial`, file);
  }
  return file;
}

const assetUrls: Plugin = {
  name: "asset-urls",
  setup(bundler) {
    bundler.onResolve({ filter: /^spanwise:asset-urls$/ }, ({ path }) => ({ path, namespace: "assets" }));
    bundler.onLoad({ filter: /^/, namespace: "assets" }, () => ({ contents: asUrls(collectAssets()) }));
  },
};

/** The bundles lie two folders deep, as the platform's own modules do, and so find wasm/ in the same way. */
export async function bundleContenders(): Promise<void> {
  const common = { bundle: true, format: "esm", outdir: "bench/.build", outExtension: { ".js": ".mjs" } } as const;
  await build({ ...common, entryPoints: ["bench/contenders/process.ts"], platform: "node", external: ["protobufjs"] });
  await build({
    ...common,
    entryPoints: ["bench/contenders/page.ts"],
    alias: { "#platform": "./src/platform/browser.ts" },
    plugins: [assetUrls],
  });
}
