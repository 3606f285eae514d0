/** The package's entry points, by their names in dist/. `exports` in package.json lists the same. */
export const ENTRIES: Record<string, string> = {
  index: "src/index.ts",
  redact: "src/redact/index.ts",
  render: "src/render/index.ts",
  eval: "src/eval/index.ts",
  train: "src/train/index.ts",
};
