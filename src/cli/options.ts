import type { LoadOptions, SelectOptions } from "../types.ts";
import { misuse, type Values } from "./command.ts";

export const MODEL_OPTIONS = {
  model: { value: "SOURCE", short: "m", help: "a folder, archive, URL or hf:owner/name (default: the built-in model)" },
  precision: { value: "exact|fast", help: "fast rounds the weights to 8 bits (default: exact)" },
  threads: { value: "N", help: "how many threads to use (default: to suit the machine)" },
} as const;

export const ENCODING_OPTION = {
  encoding: { value: "NAME", help: "the input's encoding, such as windows-1252 or utf-16le (default: utf-8)" },
} as const;

export type ModelValues = Values<typeof MODEL_OPTIONS>;

export function loadOptions(values: Partial<ModelValues>): LoadOptions {
  return {
    precision: choiceOption("precision", values.precision, ["exact", "fast"]),
    threads: numberOption("threads", values.threads),
  };
}

export function choiceOption<const T extends string>(
  name: string,
  text: string | undefined,
  choices: readonly T[],
): T | undefined {
  if (text === undefined) return undefined;
  const choice = choices.find((candidate) => candidate === text.toLowerCase());
  if (!choice) throw misuse(`--${name} must be one of ${choices.join(", ")}, not "${text}".`);
  return choice;
}

export function numberOption(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw misuse(`--${name} must be a number, not "${text}".`);
  return Number(text);
}

/** The items of an option that may be repeated, each time with a comma-separated list. */
export function listOption(texts: string | readonly string[] | undefined): string[] | undefined {
  if (texts === undefined) return undefined;
  return [texts].flat().flatMap((text) =>
    text
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean),
  );
}

/** "0.4" for all types, or "drug=0.3,person=0.6" for each. */
export function thresholdOption(text: string | undefined): SelectOptions["threshold"] {
  if (!text?.includes("=")) return numberOption("threshold", text);
  return Object.fromEntries(
    listOption(text)!.map((item) => {
      const at = item.lastIndexOf("=");
      if (at < 0) throw misuse(`--threshold takes one number, or TYPE=NUMBER for each type, not "${item}".`);
      return [item.slice(0, at).trim(), numberOption("threshold", item.slice(at + 1))!];
    }),
  );
}
