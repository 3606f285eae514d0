import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { load } from "../../src/index.ts";
import { modelFiles } from "../../src/model/save.ts";
import { openModel } from "../../src/open.ts";
import { pull } from "../../src/pull.ts";
import { tinyExport } from "../support/tiny-export.ts";
import { TINY_TEXT, tinyCnn, tinyTransformer } from "../support/tiny-spacy.ts";
import { mockHub } from "./mock-hub.ts";
import { failure, scratch } from "./support.ts";

beforeEach(() => {
  vi.stubEnv("SPANWISE_CACHE", scratch());
  vi.stubEnv("HF_TOKEN", "");
  vi.stubEnv("HF_HUB_OFFLINE", "");
});
afterEach(() => void vi.unstubAllEnvs());

async function publish(files) {
  const hub = await mockHub(Object.fromEntries([...files].map(([name, bytes]) => [name, Buffer.from(bytes)])));
  onTestFinished(hub.close);
  vi.stubEnv("HF_ENDPOINT", hub.url);
  return hub;
}

async function converted(tiny) {
  const files = [];
  for await (const file of modelFiles(await openModel(tiny.source))) files.push(file);
  return files;
}

async function entitiesFrom(source) {
  const ner = await load(source, { threads: 1 });
  onTestFinished(() => ner.dispose());
  return ner.entities(TINY_TEXT);
}

test.each([
  ["a CNN pipeline", tinyCnn(), (tiny) => tiny.files],
  ["a transformer pipeline", tinyTransformer(), (tiny) => tiny.files],
  ["an export", tinyExport(), (tiny) => tiny.files],
  ["a converted model", tinyTransformer(), converted],
])("%s loads offline after a pull, which fetches only what it needs", async (_, tiny, filesOf) => {
  const hub = await publish([...(await filesOf(tiny)), ["parser/model", new Uint8Array(20_000)]]);
  const onProgress = vi.fn();
  const { bytes } = await pull("hf:owner/name", { onProgress });
  expect(onProgress).toHaveBeenLastCalledWith(expect.objectContaining({ loaded: bytes, total: bytes }));
  expect(hub.requestsFor("parser/model")).toEqual([]);
  await pull(`${hub.url}/plain`);
  hub.close();
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  const wanted = await entitiesFrom(tiny.source);
  expect(wanted).not.toEqual([]);
  expect(await entitiesFrom("hf:owner/name")).toEqual(wanted);
  expect(await entitiesFrom(`${hub.url}/plain`)).toEqual(wanted);
});

test("a source with no model in it is named", async () => {
  const hub = await publish([["README.md", "Nothing here."]]);
  await expect(pull("hf:owner/name")).rejects.toMatchObject(failure("MODEL_NOT_FOUND", "hf:owner/name"));
  await expect(pull(`${hub.url}/plain/`)).rejects.toMatchObject(failure("MODEL_NOT_FOUND", `${hub.url}/plain`));
});
