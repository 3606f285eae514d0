// The build writes these modules (scripts/build/assets.ts). Keys are paths such as "wasm/tfjs.wasm" and
// "builtin/spanwise.json".

declare module "spanwise:asset-urls" {
  export const assets: Map<string, { size: number; url(): URL }>;
}

declare module "spanwise:asset-modules" {
  export const assets: Map<string, () => Promise<{ default: unknown }>>;
}
