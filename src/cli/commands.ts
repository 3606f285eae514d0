import type { Command } from "./command.ts";

/** Each is imported when it is run, so that none waits for the code of the others. */
export const COMMANDS = new Map<string, () => Promise<Command>>([
  ["tag", async () => (await import("./tag/command.ts")).tagCommand],
  ["redact", async () => (await import("./redact.ts")).redactCommand],
  ["restore", async () => (await import("./redact.ts")).restoreCommand],
  ["eval", async () => (await import("./eval.ts")).evalCommand],
  ["train", async () => (await import("./train.ts")).trainCommand],
  ["convert", async () => (await import("./convert-pull.ts")).convertCommand],
  ["pull", async () => (await import("./convert-pull.ts")).pullCommand],
]);
