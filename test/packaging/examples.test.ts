import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { launchChromium, visit } from "./support/browser.ts";
import { APP, ENV, example, project, run, script } from "./support/project.ts";
import { freePort, serve } from "./support/server.ts";
import { startWorker } from "./support/workerd.ts";

const TEXT = "Laura Bennett flew to London.";
const FOUND = "person: Laura Bennett\ncity: London";
const listed = (entities) => entities.map(({ label, text }) => `${label}: ${text}`).join("\n");

let browser;
beforeAll(async () => void (browser = await launchChromium()));
afterAll(() => browser?.close());

async function expectPageFinds(url, want = FOUND) {
  const { page, faults, close } = await visit(browser, url);
  onTestFinished(close);
  await vi.waitUntil(async () => faults.length > 0 || !(await page.textContent("pre")).startsWith("Loading"), {
    timeout: 90_000,
  });
  expect(faults).toEqual([]);
  expect(await page.textContent("pre")).toEqual(want);
}

async function served(folders, options = {}) {
  const server = await serve(folders, options);
  onTestFinished(server.close);
  return server;
}

/** Starts a tool's own server, and gives its URL once it answers. */
async function startServer(folder, command, ...args) {
  const port = await freePort();
  const child = spawn(command, [...args, "--port", port], {
    cwd: folder,
    env: ENV,
    stdio: ["pipe", "ignore", "inherit"],
  });
  onTestFinished(() => void child.kill());
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(url), { timeout: 90_000, interval: 200 });
  return url;
}

test.each(["node", "deno", "bun"])("%s", async (name) => {
  expect(await script(example(name), "start")).toEqual({ stdout: `${FOUND}\n`, stderr: "" });
});

test("Vite, built and served with a strict policy, and in development", async () => {
  const folder = example("vite");
  const { stderr } = await script(folder, "build", "--base=/app/");
  expect(stderr).toBe("");
  const headers = { "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
  for (const isolated of [false, true]) {
    const server = await served({ "/app/": join(folder, "dist") }, { isolated, headers });
    await expectPageFinds(`${server.url}/app/`);
  }
  await expectPageFinds(await startServer(folder, "vite", "--host", "127.0.0.1"));
});

test("esbuild, which loads no importer, archive reader or downloader for the built-in model", async () => {
  const folder = example("esbuild");
  await script(folder, "build");
  const server = await served({ "/app/": join(folder, "public") });
  await expectPageFinds(`${server.url}/app/`);
  const scripts = server.requests.filter((path) => path.endsWith(".js"));
  const code = scripts.map((path) => readFileSync(join(folder, "public", path.slice("/app/".length)), "utf8")).join("");
  expect(code).toContain("spanwise.json");
  for (const marker of ["tok2vec", "ustar", "HF_TOKEN"]) expect(code.includes(marker), marker).toBe(false);
  console.log(`The esbuild example loads ${Math.round(code.length / 1024)} KiB of JavaScript.`);
});

test("esbuild without its flags says what is missing", async () => {
  const folder = project("examples/esbuild", "esbuild-plain");
  const source =
    'import { load } from "spanwise"; load().catch((e) => (document.querySelector("pre").textContent = e.message));';
  writeFileSync(join(folder, "main.js"), source);
  await run(folder, "esbuild", "main.js", "--bundle", "--format=esm", "--outdir=public/js");
  await expectPageFinds(
    `${(await served({ "/": join(folder, "public") })).url}/`,
    expect.stringMatching(/404.*docs\/runtimes.md/),
  );
});

test("a page with no bundler", async () => {
  const folder = project("examples/esbuild", "no-bundler");
  const page = readFileSync(join(folder, "public/index.html"), "utf8");
  const importMap = '<script type="importmap">{"imports":{"spanwise":"/spanwise/dist/browser/index.js"}}</script>';
  writeFileSync(
    join(folder, "index.html"),
    page.replace("<title>", `${importMap}<title>`).replace("js/main.js", "main.js"),
  );
  await expectPageFinds(`${(await served({ "/spanwise/": join(APP, "node_modules/spanwise"), "/": folder })).url}/`);
});

test.each(["webpack", "turbopack"])("Next.js with %s, on the server and in the page", async (bundler) => {
  const folder = project("examples/nextjs", `nextjs-${bundler}`);
  await script(folder, "build", `--${bundler}`);
  const url = await startServer(folder, "next", "start", "--hostname", "127.0.0.1");
  expect(listed(await (await fetch(`${url}/api/entities`, { method: "POST", body: TEXT })).json())).toBe(FOUND);
  await expectPageFinds(url);
});

test("wrangler", async () => {
  const worker = await startWorker(example("cloudflare-worker"));
  onTestFinished(worker.close);
  const post = (types) => worker.fetch(`/?types=${types}`, { method: "POST", body: TEXT });
  const responses = await Promise.all([post("person,city"), post("city,person"), post("city")]);
  const results = await Promise.all(responses.map(async (response) => listed(await response.json())));
  expect(results).toEqual([FOUND, FOUND, "city: London"]);
  expect((await post("")).status).toBe(400);
});
