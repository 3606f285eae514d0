import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { checkpoint, lacks, shared } from "../support/needs.ts";
import { launchChromium, visit } from "./support/browser.ts";
import { project, run, WORKSPACE } from "./support/project.ts";
import { serve } from "./support/server.ts";
import { startWorker } from "./support/workerd.ts";

const [SM, TRF, REFERENCE] = [
  checkpoint("en_core_web_sm"),
  checkpoint("en_core_web_trf"),
  shared("spacy/ewt-dev.jsonl"),
];
const hasSpacy = !lacks("spaCy's models on each runtime", SM, TRF, REFERENCE);
const documents = hasSpacy
  ? readFileSync(REFERENCE, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
  : [];
const forSm = documents.filter((_, index) => index % 16 === 0);
const forTrf = documents.filter(({ text, trf }) => text.length < 300 && trf.length > 2).slice(0, 3);

let suite, plain, isolated, onNode;

/** Every runtime downloads sm, and unpacks it from an archive. `trf` is that model's source, if it is to run. */
function planFor(server, { trf = undefined, threads = undefined }) {
  const sm = forSm.map(({ text }) => text);
  const models = {
    sm: { source: `${server.url}/sm`, texts: sm },
    archive: { source: `${server.url}/files/sm.tar.gz`, texts: sm.slice(0, 3) },
    ...(trf && { trf: { source: trf, texts: forTrf.map(({ text }) => text) } }),
  };
  return { models: hasSpacy ? models : {}, threads, absent: `${server.url}/absent` };
}

async function inProcess(...command) {
  const { stdout, stderr } = await run(suite, ...command, "process.js");
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

/** Engines with fused multiply-add round differently, so scores agree to three digits and all else exactly. */
function expectRight(report, { withTrf }) {
  expect(report.error).toBeUndefined();
  const near = (entities) => entities.map((entity) => ({ ...entity, score: expect.closeTo(entity.score, 3) }));
  const { open, long } = onNode.builtin;
  expect(report.builtin).toEqual({ ...onNode.builtin, open: near(open), long: near(long) });
  expect(report.newGlobals).toEqual([]);
  expect(report.absent).toBe("MODEL_NOT_FOUND");
  if (!hasSpacy) return;
  const sm = forSm.map((document) => document.sm);
  const trf = withTrf ? forTrf.map((document) => document.trf) : undefined;
  expect(report.models).toEqual({ sm, archive: sm.slice(0, 3), trf });
}

beforeAll(async () => {
  suite = project("test/packaging/suite");
  if (hasSpacy) await run(WORKSPACE, "tar", "-czhf", "sm.tar.gz", "-C", realpathSync(SM), ".");
  const folders = { "/app/": join(suite, "site"), "/sm/": SM, "/trf/": TRF, "/files/": WORKSPACE };
  [plain, isolated] = [await serve(folders), await serve(folders, { isolated: true })];
  writeFileSync(join(suite, "plan.json"), JSON.stringify(planFor(plain, { trf: TRF, threads: 2 })));
  onNode = await inProcess("node");
});
afterAll(() => [plain, isolated].forEach((server) => server?.close()));

test("Node", () => {
  const spans = (entities) => entities.map(({ start, end, label }) => `${label} ${start} ${end}`);
  expect(spans(onNode.builtin.open)).toEqual(["person 5 18", "city 27 33", "person 39 52"]);
  expect(spans(onNode.builtin.long)).toEqual(["person 2705 2717", "city 2727 2733"]);
  expect(spans(onNode.builtin.fixed)).toContain("GPE 27 33");
  expect(onNode.builtin).toMatchObject({
    redacted: expect.not.stringContaining("Laura"),
    restored: expect.stringContaining("Laura Bennett flew to London"),
    html: expect.stringContaining("<mark"),
    progressEnds: true,
    errors: ["INVALID_INPUT", "ABORTED"],
  });
  expectRight(onNode, { withTrf: true });
});

test("Deno", async () => {
  const permissions = [
    "--allow-read",
    `--allow-write=${WORKSPACE}`,
    "--allow-net=127.0.0.1",
    "--allow-env",
    "--allow-sys",
  ];
  expectRight(await inProcess("deno", "run", ...permissions), { withTrf: true });
});

test("Bun", async () => expectRight(await inProcess("bun"), { withTrf: true }));

test("workerd, without nodejs_compat", async () => {
  const worker = await startWorker(suite);
  onTestFinished(worker.close);
  const response = await worker.fetch("/", { method: "POST", body: JSON.stringify(planFor(plain, {})) });
  expectRight(await response.json(), { withTrf: false });
});

describe("Chromium, with a minified bundle under /app/", () => {
  let browser;
  beforeAll(async () => {
    await run(suite, "vite", "build", "--base=/app/", "--outDir=site");
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(server) {
    const visited = await visit(browser, `${server.url}/app/`);
    onTestFinished(visited.close);
    return visited;
  }

  test("a page that is not isolated, and then with only its cache", async () => {
    const { page, faults } = await open(plain);
    const plan = planFor(plain, { threads: 2 });
    expectRight(await page.evaluate((plan) => window.inPage(plan), plan), { withTrf: false });
    await page.route(/\/(sm|files)\//, (route) => route.abort("internetdisconnected"));
    expectRight(await page.evaluate((plan) => window.inPage(plan), plan), { withTrf: false });
    expect(faults).toEqual([]);
  });

  test("an isolated page, on two threads", async () => {
    const { page, faults } = await open(isolated);
    let workers = 0;
    page.on("worker", () => workers++);
    const plan = planFor(isolated, { trf: "/trf/", threads: 2 });
    expectRight(await page.evaluate((plan) => window.inPage(plan), plan), { withTrf: true });
    expect(workers).toBeGreaterThan(0);
    expect(faults).toEqual([]);
  });

  test("a Web Worker, on two threads", async () => {
    const { page, faults } = await open(isolated);
    const plan = planFor(isolated, { threads: 2 });
    expectRight(await page.evaluate((plan) => window.inWorker(plan), plan), { withTrf: false });
    expect(faults).toEqual([]);
  });
});
