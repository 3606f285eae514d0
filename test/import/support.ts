import { expect } from "vitest";
import { SpanwiseError } from "../../src/errors.ts";
import { importModel } from "../../src/import/index.ts";
import { openFolder } from "../../src/store/index.ts";
import { json, utf8 } from "../support/tiny-formats.ts";

export const importFrom = async (source) => importModel(await openFolder(source));

export async function refusalOf(work) {
  const error = await work.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(SpanwiseError);
  return error;
}

export function editText(tiny, path, from, to) {
  const text = new TextDecoder().decode(tiny.files.get(path));
  expect(text).toContain(from);
  tiny.files.set(path, utf8(text.replace(from, () => to)));
  return tiny;
}

export function editJson(tiny, path, change) {
  tiny.files.set(path, json(change(JSON.parse(new TextDecoder().decode(tiny.files.get(path))))));
  return tiny;
}
