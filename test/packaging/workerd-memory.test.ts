import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { project } from "./support/project.ts";
import { startWorker } from "./support/workerd.ts";

// Local workerd enforces neither of Cloudflare's limits.
const MEMORY_BUDGET = 100e6;
const UPLOAD_LIMIT = 64 * 2 ** 20;

/** 5,000 words, with new names and numbers throughout so that no cache flatters the figure. */
const TEXT =
  Array.from(
    { length: 416 },
    (_, i) => `On day ${i}, Nora Whit${i.toString(36)}field of Siemens was paid ${i * 37} in Munich.`,
  ).join(" ") + " At the very end they went to Madrid.";

async function inspect(miniflare) {
  const [target] = await (
    await fetch(new URL("/json", (await miniflare.getInspectorURL()).href.replace(/^ws/, "http")))
  ).json();
  const socket = new WebSocket(target.webSocketDebuggerUrl);
  await once(socket, "open");
  onTestFinished(() => socket.terminate());
  let lastId = 0;
  return async (method) => {
    socket.send(JSON.stringify({ id: ++lastId, method }));
    for (;;) {
      const message = JSON.parse((await once(socket, "message"))[0]);
      if (message.id === lastId) return message.result;
    }
  };
}

test("the built-in model tags 5,000 words within a Worker's limits", async () => {
  expect(TEXT.split(" ")).toHaveLength(5000);
  const worker = await startWorker(project("test/packaging/memory"), { inspectorPort: 0 });
  onTestFinished(worker.close);
  const ask = await inspect(worker.miniflare);

  let isDone = false;
  const answer = worker
    .fetch("/", { method: "POST", body: TEXT })
    .then((response) => response.json())
    .finally(() => (isDone = true));
  // The inspector answers whenever the Worker yields. Nothing forces a collection, so garbage counts.
  const samples = [];
  do samples.push(await ask("Runtime.getHeapUsage"));
  while (!isDone);
  const { lastEntities, wasmBytes } = await answer;
  const heapOf = (sample) => sample.usedSize + sample.embedderHeapUsedSize + sample.backingStorageSize;
  const peak = samples.reduce((a, b) => (heapOf(a) >= heapOf(b) ? a : b));

  const mb = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
  console.log(
    `wasm ${mb(wasmBytes)} + peak heap ${mb(heapOf(peak))} (${mb(peak.backingStorageSize)} of it buffers; ` +
      `${samples.length} samples) = ${mb(wasmBytes + heapOf(peak))}. Uploaded: ${mb(worker.deployedBytes)}.`,
  );
  expect(lastEntities).toEqual(["Madrid", "Madrid"]);
  expect(wasmBytes).toBeGreaterThan(10e6); // Less would mean that the model's memory went unseen.
  expect(wasmBytes + heapOf(peak)).toBeLessThan(MEMORY_BUDGET);
  expect(worker.deployedBytes).toBeLessThan(UPLOAD_LIMIT);
});
