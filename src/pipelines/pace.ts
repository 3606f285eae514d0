import { platform } from "#platform";

/** Work is handed back to the event loop after this long, plus at most one kernel. */
const SLICE_MS = 20;

// All models share the one thread, and so the one clock.
let lastTurn = 0;
let comingTurn: Promise<void> | undefined;

/** Callers that wait together get one turn between them, and so one slice. */
export function takeTurn(): Promise<void> {
  comingTurn ??= platform.nextTurn().then(() => {
    comingTurn = undefined;
    lastTurn = performance.now();
  });
  return comingTurn;
}

export function isTurnDue(): boolean {
  return performance.now() - lastTurn > SLICE_MS;
}
