import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const fromRoot = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const shared = (path: string) => fromRoot(`../shared/${path}`);
export const checkpoint = (name: string) => fromRoot(`checkpoints/${name}`);

/** For `describe.skipIf`: whether any path is absent. Says what is skipped; where all is required, fails instead. */
export function lacks(what: string, ...paths: string[]): boolean {
  const absent = paths.filter((path) => !existsSync(path));
  if (absent.length === 0) return false;
  if (process.env.SPANWISE_REQUIRE_ALL) throw new Error(`${what} needs ${absent.join(", ")}`);
  console.warn(`Skipping ${what}: ${absent.join(", ")} not found.`);
  return true;
}
