import { resolve } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { asFileImports, asModules, asUrls, type Asset } from "./assets.ts";
import { ENTRIES } from "./entries.ts";

function platformPlugin(platform: string, assetModule: string): Plugin {
  return {
    name: "platform",
    setup(builder) {
      builder.onResolve({ filter: /^#platform$/ }, () => ({ path: resolve(`src/platform/${platform}.ts`) }));
      builder.onResolve({ filter: /^spanwise:asset-/ }, () => ({ path: "assets", namespace: "assets" }));
      builder.onLoad({ filter: /^/, namespace: "assets" }, () => ({ contents: assetModule }));
      builder.onResolve({ filter: /^/, namespace: "assets" }, ({ path }) => ({ path, external: true }));
    },
  };
}

/**
 * Writes one folder of dist/ for each export condition, and gives the packages whose code went in.
 * The web builds have no bare imports, so a page can also use them with no bundler.
 */
export async function writeBundles(assets: Asset[]): Promise<string[]> {
  const web = (platform: string, assetModule: string): BuildOptions => ({
    platform: "browser",
    entryPoints: ENTRIES,
    plugins: [platformPlugin(platform, assetModule)],
  });
  const targets: Record<string, BuildOptions> = {
    node: {
      platform: "node",
      packages: "external",
      entryPoints: { ...ENTRIES, cli: "src/cli/main.ts" },
      plugins: [platformPlugin("node", "")],
    },
    browser: web("browser", asUrls(assets)),
    "file-loader": web("browser", asFileImports(assets)),
    workerd: web("workerd", asModules(assets)),
  };
  const results = await Promise.all(
    Object.entries(targets).map(([name, options]) =>
      build({
        ...options,
        outdir: `dist/${name}`,
        bundle: true,
        splitting: true,
        format: "esm",
        target: "es2022",
        metafile: true,
        logLevel: "warning",
      }),
    ),
  );
  const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
  return [...new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))].sort();
}
