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
