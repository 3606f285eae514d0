import { Worker } from "node:worker_threads";
import { platform } from "#platform";
import { expect, test, vi } from "vitest";
import { CONTROL, TICKET_MASK } from "../../src/backend/abi.ts";
import { Device } from "../../src/backend/device.ts";
import { quantize } from "../../src/runtime/quantize.ts";
import { writeLayer } from "../support/layers.ts";
import { seeded, Sketch, withProgram } from "../support/tensors.ts";

const sketch = new Sketch();
const graph = sketch.finish(writeLayer(sketch, seeded(1), 128));
const inputs = [seeded(2).floats([1, 150, 128])];
const PATIENCE = { timeout: 60_000 };

/** Starts a device whose workers the test can reach. */
async function deviceWith(script = "new WebAssembly.Instance(module, { env: { memory } }).exports.serve(...args)") {
  const workers = [];
  const startWorker = (workerData, onFailure) => {
    const source = `const { module, memory, args } = require("node:worker_threads").workerData; ${script}`;
    const worker = new Worker(source, { eval: true, workerData, execArgv: [] });
    worker.on("error", onFailure).on("exit", (code) => code && onFailure(new Error(`code ${code}`)));
    workers.push(worker);
  };
  return { device: await Device.start({ ...platform, startWorker }), workers };
}

const ended = (worker) => new Promise((resolve) => worker.on("exit", resolve));
const alone = (source) => withProgram(source, {}, (program) => program.run(inputs));

test.each([
  ["float", 2, graph],
  ["8-bit", 3, quantize(graph)],
])("with %s weights, %i threads share the work, also after sleeping, and change no bit", async (_, threads, source) => {
  const expected = await alone(source);
  const { device, workers } = await deviceWith();
  let byWorkers = 0;
  const run = device.pool.run.bind(device.pool);
  device.pool.run = (job, runTask) => {
    byWorkers += job.tasks;
    run(job, (task) => {
      byWorkers--;
      runTask(task);
    });
  };
  await withProgram(source, { device, threads }, async (program) => {
    await vi.waitFor(() => expect(device.pool.serving).toBe(threads - 1), PATIENCE);
    for (let nap = 0; nap < 3; nap++) {
      await new Promise((resolve) => setTimeout(resolve, 50));
      byWorkers = 0;
      await vi.waitUntil(() => {
        expect(program.run(inputs)[0].data.every((value, at) => value === expected[0].data[at])).toBe(true);
        return byWorkers > 0;
      }, PATIENCE);
    }
  });
  expect(await Promise.all(workers.map(ended))).toEqual(workers.map(() => 0));
});

test("a worker that cannot start only means less help", async () => {
  const { device, workers } = await deviceWith("throw new Error('blocked')");
  await withProgram(graph, { device, threads: 2 }, async (program) => {
    await vi.waitUntil(() => workers[0].threadId === -1, PATIENCE);
    expect(program.run(inputs)).toEqual(await alone(graph));
  });
});

test("a worker that dies between jobs fails the next call, and no other", async () => {
  const { device, workers } = await deviceWith();
  await withProgram(graph, { device, threads: 2 }, async (program) => {
    await vi.waitUntil(() => device.pool.serving === 1, PATIENCE);
    await workers[0].terminate();
    expect(() => program.run(inputs)).toThrow(expect.objectContaining({ code: "WORKER_FAILED" }));
    expect(program.run(inputs)).toEqual(await alone(graph));
  });
});

test("a worker that dies holding a task gives an error, not a hang", async () => {
  const { device, workers } = await deviceWith(`require("node:worker_threads").parentPort.once("message", () => {
    const [words, tickets] = [new Int32Array(memory.buffer), (args[0] + ${CONTROL.tickets}) / 4];
    for (;;) {
      const seen = Atomics.load(words, tickets);
      if (seen & ${TICKET_MASK} && Atomics.compareExchange(words, tickets, seen, seen - 1) === seen) process.exit(1);
    }
  })`);
  await withProgram(graph, { device, threads: 2 }, async (program) => {
    workers[0].postMessage("take a task");
    expect(() => {
      while (device.pool.size > 1) program.run(inputs);
    }).toThrow(expect.objectContaining({ code: "WORKER_FAILED" }));
    expect(program.run(inputs)).toEqual(await alone(graph));
  });
});

test("without shared memory, any thread count runs on one", async () => {
  const device = await Device.start({ ...platform, hasThreads: false });
  await withProgram(graph, { device, threads: 4 }, async (program, backend) => {
    expect(backend.threads).toBe(1);
    expect(program.run(inputs)).toEqual(await alone(graph));
  });
});
