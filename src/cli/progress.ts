import type { Progress } from "../store/types.ts";
import { canRedraw, CLEAR_LINE, printable } from "./terminal.ts";

export interface ProgressLine {
  /** `done` and `total` share any unit. Without a total there is no share and no time left. */
  update(done: number, total: number | undefined, detail?: string): void;
  stop(): void;
}

const REDRAW_MS = 200;

/** One line on standard error, where that is a terminal. Work that ends quickly shows none. */
export function startProgress(label: string): ProgressLine {
  let first: { done: number; time: number } | undefined;
  let drawnAt = performance.now();
  return {
    update(done, total, detail) {
      const time = performance.now();
      // Measured from the first report, so that work resumed from an earlier run does not count as speed.
      first ??= { done, time };
      if (!canRedraw() || time - drawnAt < REDRAW_MS) return;
      drawnAt = time;
      const parts = [label, total && `${Math.min(Math.floor((100 * done) / total), 100)}%`, detail];
      if (total && done > first.done && done < total) {
        parts.push(`${duration(((total - done) * (time - first.time)) / (done - first.done))} left`);
      }
      const line = printable(parts.filter(Boolean).join("  ")).replace(/[\t\r\n]/g, " ");
      process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
    },
    stop() {
      if (canRedraw()) process.stderr.write(CLEAR_LINE);
    },
  };
}

/** Runs a job that reports bytes, under a progress line. */
export async function withByteProgress<T>(
  label: string,
  job: (onProgress: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  const line = startProgress(label);
  const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);
  try {
    return await job(({ loaded, total }) =>
      line.update(loaded, total, `${megabytes(loaded)} of ${megabytes(total)} MB`),
    );
  } finally {
    line.stop();
  }
}

export function duration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
