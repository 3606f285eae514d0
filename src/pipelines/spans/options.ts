import { kindOf, SpanwiseError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import type { SelectOptions } from "../../types.ts";

export const DEFAULT_THRESHOLD = 0.5;

export interface AskedType {
  /** As the caller wrote it. */
  label: string;
  /** As the model reads it. */
  name: string;
}

const invalid = (message: string) => new SpanwiseError("INVALID_OPTION", message);

/** Case, underscores, spacing and Unicode form do not change what a type means. */
export function typeName(label: string): string {
  const words = label
    .normalize("NFKC")
    .toLowerCase()
    .split(/[\s_]+/);
  return words.filter(Boolean).join(" ");
}

/** The distinct types, sorted by name so that nothing depends on the caller's order. The first spelling is kept. */
export function askedTypes(types: unknown): AskedType[] {
  if (!Array.isArray(types)) throw invalid(`types must be a list such as ["person", "city"], not ${kindOf(types)}.`);
  if (types.length === 0) throw invalid("types is empty. Name at least one type, or leave it out for the fixed types.");
  const labels = new Map<string, string>();
  for (const [index, label] of types.entries()) {
    if (typeof label !== "string") throw invalid(`types[${index}] must be a string, not ${kindOf(label)}.`);
    if (label.length > LIMITS.typeLength) {
      const finding = `The type "${label.slice(0, 30)}…" has ${label.length} characters`;
      throw new SpanwiseError("LIMIT_EXCEEDED", `${finding}, and the limit is ${LIMITS.typeLength}. Use a few words.`);
    }
    const name = typeName(label);
    if (!/[^\p{C}\p{M}\s]/u.test(name)) throw invalid(`types[${index}] is blank. Name a type, such as "person".`);
    if (!labels.has(name)) labels.set(name, label);
    if (labels.size > LIMITS.types) {
      throw new SpanwiseError("LIMIT_EXCEEDED", `There are over ${LIMITS.types} types. Ask for them in several calls.`);
    }
  }
  return [...labels.keys()].toSorted().map((name) => ({ name, label: labels.get(name)! }));
}

function checkedThreshold(value: unknown, what: string): number {
  if (typeof value === "number" && value >= 0 && value <= 1) return value;
  throw invalid(`${what} must be a number from 0 to 1, not ${typeof value === "number" ? value : kindOf(value)}.`);
}

/** One threshold for each type. A type that `threshold` does not speak of takes its `fallback`. */
export function thresholdsFor(
  types: readonly AskedType[],
  threshold: SelectOptions["threshold"],
  fallback: readonly number[] = types.map(() => DEFAULT_THRESHOLD),
): number[] {
  if (threshold === undefined) return [...fallback];
  if (Object.prototype.toString.call(threshold) !== "[object Object]") {
    return types.map(() => checkedThreshold(threshold, "threshold"));
  }
  const thresholds = [...fallback];
  for (const [label, value] of Object.entries(threshold)) {
    const name = typeName(label);
    const index = types.findIndex((type) => type.name === name);
    if (index < 0) throw invalid(`threshold names "${label}", which is not among the types.`);
    thresholds[index] = checkedThreshold(value, `The threshold of "${label}"`);
  }
  return thresholds;
}

export function checkedNested(nested: unknown, fallback = false): boolean {
  if (nested === undefined || typeof nested === "boolean") return nested ?? fallback;
  throw invalid(`nested must be true or false, not ${kindOf(nested)}.`);
}
