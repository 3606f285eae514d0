// A host program with a tfjs of its own. It prints what loading and tagging changed, and ends without `dispose`.

import "@tensorflow/tfjs-backend-wasm";
import * as tf from "@tensorflow/tfjs-core";
import { setTimeout as sleep } from "node:timers/promises";

await tf.setBackend("wasm");
const matrix = tf.tensor2d([1, 2, 3, 4], [2, 2]);
const observe = () => ({
  globals: Reflect.ownKeys(globalThis).map(String),
  listeners: process.eventNames().map((name) => `${String(name)} ${process.listenerCount(name)}`),
  backend: tf.getBackend(),
  tensors: tf.memory().numTensors,
  product: tf.tidy(() => tf.matMul(matrix, matrix).arraySync()),
});

const before = observe();
const { load } = await import("../../src/index.ts");
const ner = await load(undefined, { threads: 2 });
// Long enough for the worker to start and fall asleep.
await sleep(300);
const found = await ner.entities("Laura Bennett flew to London.");
console.log(JSON.stringify({ before, after: observe(), found }));
