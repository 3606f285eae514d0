import { aborted } from "../errors.ts";
import type { Program, Tensor } from "../runtime/types.ts";
import { isTurnDue, takeTurn } from "./pace.ts";

/** Enough to hide the cost of streaming the weights, and few enough for any one kernel to end within 100 ms. */
export const BATCH_ROWS = 512;

export interface Batcher {
  /** `rows` is the size of the request, in pieces or words. */
  run(inputs: readonly Tensor[], rows: number, signal?: AbortSignal): Promise<Tensor[]>;
}

interface Request {
  inputs: readonly Tensor[];
  rows: number;
  signal: AbortSignal | undefined;
  resolve(outputs: Tensor[]): void;
  reject(error: unknown): void;
}

/** Runs whatever requests are waiting as one batch, whichever documents they are from, first come first served. */
export function createBatcher(program: Program): Batcher {
  let waiting: Request[] = [];
  let isDraining = false;

  function stillWanted(requests: Request[]): Request[] {
    for (const { signal, reject } of requests) if (signal?.aborted) reject(aborted(signal));
    return requests.filter(({ signal }) => !signal?.aborted);
  }

  function nextBatch(): Request[] {
    let rows = 0;
    const overflow = waiting.findIndex((request, at) => (rows += request.rows) > BATCH_ROWS && at > 0);
    return stillWanted(waiting.splice(0, overflow < 0 ? waiting.length : overflow));
  }

  async function runBatch(batch: Request[]): Promise<void> {
    const running = program.runBatch(batch.map((request) => request.inputs));
    for (;;) {
      const { done, value } = running.next();
      if (done) return batch.forEach((request, at) => request.resolve(value[at]));
      if (!isTurnDue()) continue;
      await takeTurn();
      waiting = stillWanted(waiting);
      if (stillWanted(batch).length === 0) return void running.return([]);
    }
  }

  async function drain(): Promise<void> {
    isDraining = true;
    while (waiting.length > 0) {
      // This turn lets the other callers, and those whom the last batch answered, ask too.
      await takeTurn();
      const batch = nextBatch();
      try {
        if (batch.length > 0) await runBatch(batch);
      } catch (error) {
        for (const request of batch) request.reject(error);
      }
    }
    isDraining = false;
  }

  return {
    run: (inputs, rows, signal) =>
      new Promise((resolve, reject) => {
        waiting.push({ inputs, rows, signal, resolve, reject });
        if (!isDraining) void drain();
      }),
  };
}
