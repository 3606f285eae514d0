// Writes wasm/: our kernels in each variant, and tfjs's SIMD binary, whose memory and allocator they share.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import loadWabt from "wabt";
import { KERNEL_NAMES, type KernelName } from "../src/backend/abi.ts";
import type { WasmName } from "../src/platform/types.ts";
import { assemble, type Routine, type Variant } from "./assembler.ts";
import { attention } from "./attention.ts";
import { gelu } from "./gelu.ts";
import { integerLinear, packIntegerPanels, quantizeTiles } from "./integer-linear.ts";
import { layerNorm } from "./layer-norm.ts";
import { linear, packPanels, packTiles } from "./linear.ts";
import { maxout, transitionStep } from "./maxout.ts";
import { copyRows, lookUp, spanPool } from "./rows.ts";
import { serve } from "./serve.ts";
import { quantizeStrassenTiles, strassenLinear } from "./strassen.ts";

const KERNELS: Record<KernelName, Routine> = {
  attention,
  copyRows,
  gelu,
  integerLinear,
  layerNorm,
  linear,
  lookUp,
  maxout,
  packIntegerPanels,
  packPanels,
  packTiles,
  quantizeStrassenTiles,
  quantizeTiles,
  spanPool,
  strassenLinear,
  transitionStep,
};
const MEMORY_SECTION = 5;
const LIMITS = { bounded: 1, boundedAndShared: 3 };

const wabt = await loadWabt();
const folder = new URL("../wasm/", import.meta.url);

function save(name: WasmName, bytes: Uint8Array): void {
  writeFileSync(new URL(`${name}.wasm`, folder), bytes);
}

function compile(variant: Variant): Uint8Array {
  const routines = Object.values(KERNELS);
  const table = `(table funcref (elem ${KERNEL_NAMES.map((name) => `$${name}`).join(" ")}))`;
  const text = variant.shared ? assemble([...routines, serve], variant, table) : assemble(routines, variant);
  const features = { threads: true, relaxed_simd: true };
  const module = wabt.parseWat("kernels.wat", text, features);
  // wabt's types leave out this parameter, without which it refuses shared memory.
  (module.validate as (enabled: typeof features) => void)(features);
  return module.toBinary({ write_debug_names: false }).buffer;
}

/** tfjs's threaded build needs its own JavaScript. The plain one runs on shared memory once this flag says so. */
function withSharedMemory(binary: Uint8Array): Uint8Array {
  let at = 8;
  const varint = (): number => {
    let value = 0;
    for (let shift = 0; shift === 0 || binary[at - 1] > 127; shift += 7) value |= (binary[at++] & 127) << shift;
    return value;
  };
  while (at < binary.length && varint() !== MEMORY_SECTION) {
    const size = varint();
    at += size;
  }
  varint();
  if (varint() !== 1 || binary[at] !== LIMITS.bounded) throw new Error("tfjs no longer declares one bounded memory.");
  return binary.with(at, LIMITS.boundedAndShared);
}

mkdirSync(folder, { recursive: true });
const tfjs = createRequire(import.meta.url).resolve("@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm");
save("tfjs", readFileSync(tfjs));
save("tfjs-shared", withSharedMemory(readFileSync(tfjs)));
for (const relaxed of [false, true]) {
  for (const shared of [false, true]) {
    save(`kernels${relaxed ? "-relaxed" : ""}${shared ? "-shared" : ""}`, compile({ relaxed, shared }));
  }
}
