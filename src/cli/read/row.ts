import type { Input } from "../../types.ts";

/** A record's fields in their order, each as JSON text, so that a 64-bit id keeps all its digits. */
export type Fields = Map<string, string>;

export interface Row {
  /** Where it came from, for people: "notes.csv, line 7". */
  place: string;
  fields: Fields;
  input: Input;
  /** How many bytes of the input lie behind it. */
  position: number;
}

export interface BadRow {
  place: string;
  problem: string;
}

export interface ReadContext {
  /** The file, as messages name it. */
  name: string;
  column: string;
  /** Told a table's columns, even if it has no rows. */
  onColumns?(names: readonly string[]): void;
  onNote?(note: string): void;
}

/** The name that is `wanted`, or else those that differ from it only in letter case and outer spaces. */
export function matchNames(names: readonly string[], wanted: string): string[] {
  const fold = (name: string) => name.trim().normalize().toLowerCase();
  const exact = names.filter((name) => name === wanted);
  return exact.length > 0 ? exact : names.filter((name) => fold(name) === fold(wanted));
}

export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, 50).map((name) => JSON.stringify(name.length > 60 ? `${name.slice(0, 60)}…` : name));
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}

export const textFields = (record: Record<string, string>): Fields =>
  new Map(Object.entries(record).map(([name, value]) => [name, JSON.stringify(value)]));
