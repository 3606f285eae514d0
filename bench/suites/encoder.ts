// en_core_web_trf's encoder alone, on one window. Every contender reads the same exported graph.

import { Arena, type Entrant } from "../harness/arena.ts";
import { converted, onnxRuntimeInt8 } from "../harness/prepare.ts";
import { printTable, times } from "../harness/print.ts";
import type { Spec } from "../harness/protocol.ts";
import { median, rotated, type Settings } from "../harness/race.ts";

const PEER = "onnxruntime-web fp32";
const WARM_UP_ROUNDS = 2;
const ROUNDS_BY_PIECES = { 24: 21, 144: 9 };

export async function encoder({ runtime, only }: Settings): Promise<void> {
  const ours = { engine: "spanwise-encoder", model: "checkpoints/export" } as const;
  const theirs = { engine: "onnxruntime-web", model: converted("en_core_web_trf", "exact") } as const;
  const specs: Record<string, Spec> = {
    "spanwise fast, 2 threads": { ...ours, precision: "fast", threads: 2 },
    "spanwise fast": { ...ours, precision: "fast" },
    "spanwise exact": ours,
    "spanwise unfused (tfjs)": { ...ours, fusions: false },
    [PEER]: { ...theirs, graph: "checkpoints/export/encoder.onnx" },
    "onnxruntime-web int8": { ...theirs, graph: onnxRuntimeInt8() },
  };
  await Arena.with(runtime, async (arena) => {
    const entrants: Entrant[] = [];
    for (const [name, spec] of Object.entries(specs)) if (only.test(name)) entrants.push(await arena.enter(name, spec));
    const rows = entrants.map(({ name }): Record<string, string | number> => ({ contender: name }));
    for (const [pieces, rounds] of Object.entries(ROUNDS_BY_PIECES)) {
      const samples = new Map(entrants.map(({ name }): [string, number[]] => [name, []]));
      for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
        for (const entrant of rotated(entrants, round)) {
          const { milliseconds } = await entrant.ask({ kind: "encode", pieces: Number(pieces) });
          if (round >= WARM_UP_ROUNDS) samples.get(entrant.name)?.push(milliseconds);
        }
      }
      [...samples.values()].forEach((own, at) => {
        rows[at][`${pieces} pieces, ms`] = median(own);
        rows[at][`to ${PEER} at ${pieces}`] = times(median(samples.get(PEER) ?? []) / median(own));
      });
    }
    printTable("en_core_web_trf's encoder: the median of one window", rows);
  });
}
