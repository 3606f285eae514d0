import { throwIfAborted } from "../errors.ts";

export interface Pipelining<Item, Result> {
  work(item: Item, signal: AbortSignal): Promise<Result>;
  /** The share of the capacity, out of 1, that an item takes from when it is read until its result is taken. */
  weigh(item: Item): number;
  signal?: AbortSignal;
}

interface Job<Result> {
  result: Promise<Result>;
  weight: number;
  isSettled: boolean;
}

/**
 * Works on many items at once and yields the results in order. A result is never held back for an item that has not
 * arrived, and a failure, of the source too, comes after the results before it.
 */
export async function* inOrder<Item, Result>(
  items: Iterable<Item> | AsyncIterable<Item>,
  { work, weigh, signal }: Pipelining<Item, Result>,
): AsyncGenerator<Result, void> {
  const source = (async function* () {
    yield* items;
  })();
  const stop = new AbortController();
  const jobs: Job<Result>[] = [];
  let load = 0;
  let state: "idle" | "reading" | "ended" = "idle";
  let wake = (): void => {};

  function enqueue(result: Promise<Result>, weight: number): void {
    const job = { result, weight, isSettled: false };
    const settle = (): void => {
      job.isSettled = true;
      wake();
    };
    result.then(settle, settle);
    jobs.push(job);
    load += weight;
  }

  async function read(): Promise<void> {
    state = "reading";
    try {
      while (load < 1 && !stop.signal.aborted) {
        const { done, value } = await source.next();
        if (done) return void (state = "ended");
        enqueue(work(value, stop.signal), weigh(value));
      }
      state = "idle";
    } catch (error) {
      state = "ended";
      enqueue(Promise.reject(error), 0);
    } finally {
      wake();
    }
  }

  const abort = (): void => {
    stop.abort(signal?.reason);
    wake();
  };
  signal?.addEventListener("abort", abort);
  try {
    for (;;) {
      throwIfAborted(signal);
      if (state === "idle" && load < 1) void read();
      if (jobs[0]?.isSettled) {
        const [{ result, weight }] = jobs.splice(0, 1);
        load = jobs.length > 0 ? load - weight : 0;
        yield await result;
      } else if (jobs.length === 0 && (state as string) === "ended") return;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    signal?.removeEventListener("abort", abort);
    stop.abort();
    // A source that is waiting for input closes only once that input comes, so it is not waited for.
    const closing = source.return();
    if ((state as string) === "reading") closing.catch(() => {});
    else await closing;
  }
}
