import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { load } from "../../src/index.ts";
import { train } from "../../src/train/index.ts";
import { builtinModel, pairs } from "../models/support.ts";

const base = await builtinModel();
const scratch = mkdtempSync(join(tmpdir(), "spanwise-train-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const CITIES = [
  "Oslo",
  "Lima",
  "Cairo",
  "Perth",
  "Dublin",
  "Quito",
  "Hanoi",
  "Turin",
  "Leeds",
  "Accra",
  "Riga",
  "Kyoto",
];

/** Labels whose names say nothing, so that only tuning can teach them. */
function trips(cities, [from, to]) {
  return cities.flatMap((origin, at) => {
    const goal = cities[(at + 1) % cities.length];
    // Each label comes first, second and last, so that only the word before it tells which it is.
    return [
      `Fly from ${origin} to ${goal} today.`,
      `We got to ${goal} from ${origin} by bus.`,
      `Tom Hale drove from ${origin} to ${goal}.`,
      `Sara Cole moved to ${goal} from ${origin}.`,
    ].map((input) => ({
      input,
      spans: [
        [origin, from],
        [goal, to],
      ].map(([city, label]) => ({ start: input.indexOf(city), end: input.indexOf(city) + city.length, label })),
    }));
  });
}

const output = join(scratch, "tuned");
const misfit = { input: "Fly to Bergen.", spans: [{ start: 7, end: 11, label: "K2" }], line: 99 };
const examples = [...trips(CITIES, ["Q7", "K2"]), misfit];
const stages = new Set();
const dev = trips(["Madrid", "Osaka", "Denver"], ["Q7", "K2"]);
const result = await train(examples, { output, dev, threads: 1, onProgress: ({ stage }) => stages.add(stage) });
const TEXT = "Ann Lee flew from Vienna to Boston.";

test("it learns types that the model could not guess", async () => {
  expect(result.dev.before.f1).toBeLessThan(50);
  expect(result.dev.after.f1).toBeGreaterThan(90);
  expect(stages).toEqual(new Set(["encoding", "fitting", "checking"]));
  using tuned = await load(output, { threads: 1 });
  expect(pairs(await tuned.entities(TEXT, { types: result.types }))).toEqual([
    ["Vienna", "Q7"],
    ["Boston", "K2"],
  ]);
});

test("other types and the fixed head answer as they did", async () => {
  using tuned = await load(output, { threads: 1 });
  for (const options of [{ types: ["person", "city"] }, {}]) {
    expect(await tuned.entities(TEXT, options)).toEqual(await base.entities(TEXT, options));
  }
});

test("a label that does not fit is reported with its line", () => {
  expect(result.misfits).toMatchObject([{ line: 99, text: "Berg", reason: 'it cuts the word "Bergen"' }]);
});

test("the same examples give the same files", async () => {
  const again = join(scratch, "again");
  await train(examples, { output: again, threads: 1 });
  const manifest = (folder) => readFileSync(join(folder, "spanwise.json"), "utf8");
  expect(manifest(again)).toBe(manifest(output));
}, 60_000);

test("a tuned model can be tuned again, and keeps what it knew", async () => {
  const twice = join(scratch, "twice");
  await train(trips(CITIES, ["Z9", "W4"]), { model: output, output: twice, threads: 1 });
  using tuned = await load(twice, { threads: 1 });
  for (const types of [
    ["Q7", "K2"],
    ["Z9", "W4"],
  ]) {
    expect(pairs(await tuned.entities(TEXT, { types }))).toEqual([
      ["Vienna", types[0]],
      ["Boston", types[1]],
    ]);
  }
}, 60_000);

test("a failure or an abort writes nothing", async () => {
  const unused = join(scratch, "unused");
  await expect(train([misfit], { output: unused, threads: 1 })).rejects.toThrow(/At line 99, "Berg"/);
  const controller = new AbortController();
  const onProgress = ({ stage }) => stage === "fitting" && controller.abort();
  const options = { output: unused, threads: 1, signal: controller.signal, onProgress };
  await expect(train(examples, options)).rejects.toMatchObject({ code: "ABORTED" });
  expect(existsSync(unused)).toBe(false);
  await expect(train(examples, {})).rejects.toThrow(/needs output/);
}, 60_000);
