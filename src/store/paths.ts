import { invalidModel } from "../errors.ts";

/** Whether a slash-separated path stays inside its folder on every system. Windows drops trailing dots and spaces. */
export function isInside(path: string): boolean {
  return !/[\\:\p{Cc}]/u.test(path) && path.split("/").every((part) => /[^. ]/.test(part));
}

export function checkPath(path: string, folder: string): void {
  if (typeof path !== "string" || !isInside(path)) {
    throw invalidModel(folder, `the file name ${JSON.stringify(path)} points outside the model's folder`);
  }
}

/** The names of the folders that are directly inside, given the paths of all files. */
export function topFolders(paths: Iterable<string>): string[] {
  const nested = [...paths].filter((path) => path.includes("/"));
  return [...new Set(nested.map((path) => path.split("/")[0]))].sort();
}
