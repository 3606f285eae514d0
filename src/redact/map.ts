import { kindOf, SpanwiseError } from "../errors.ts";
import { LIMITS } from "../limits.ts";

/** What a redactor saves. It holds the hidden values in the clear. */
export interface RedactionMap {
  version: 1;
  /** Each placeholder with the exact text that it stands for. */
  placeholders: Record<string, string>;
  /** The values found so far, by label. Later mentions of them are hidden even where nothing finds them again. */
  found: Record<string, string[]>;
}

const LABEL_LENGTH = 40;
const DIGITS = String(LIMITS.placeholders).length + 1;

/** Brackets, capitals and digits: HTML escaping and JSON leave them all alone. */
export const PLACEHOLDER = new RegExp(`\\[[A-Z0-9_]{1,${LABEL_LENGTH}}_\\d{1,${DIGITS}}\\]`, "g");
export const PLACEHOLDER_LENGTH = LABEL_LENGTH + DIGITS + "[_]".length;

/** A type's name as placeholders spell it: "contract party" is CONTRACT_PARTY. */
export function toLabel(name: string): string {
  const words = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toUpperCase()
    .match(/[A-Z0-9]+/g);
  return words?.join("_").slice(0, LABEL_LENGTH) ?? "ENTITY";
}

/** The placeholders given out so far, looked up either way. */
export class Placeholders {
  readonly #values: Map<string, string>;
  readonly #byValue = new Map<string, string>();
  readonly #lastNumber = new Map<string, number>();

  constructor(saved: RedactionMap["placeholders"]) {
    this.#values = new Map(Object.entries(saved));
    for (const [placeholder, value] of this.#values) {
      if (!this.#byValue.has(value)) this.#byValue.set(value, placeholder);
    }
  }

  lookUp(placeholder: string): string | undefined {
    return this.#values.get(placeholder);
  }

  /** A value keeps its first placeholder, whatever it is taken for later. */
  assign(value: string, label: string): string {
    const known = this.#byValue.get(value);
    if (known) return known;
    if (this.#values.size >= LIMITS.placeholders) throw tooMany();
    let number = this.#lastNumber.get(label) ?? 0;
    let placeholder;
    do placeholder = `[${label}_${++number}]`;
    while (this.#values.has(placeholder));
    this.#lastNumber.set(label, number);
    const own = detach(value);
    this.#values.set(placeholder, own);
    this.#byValue.set(own, placeholder);
    return placeholder;
  }

  toJSON(): RedactionMap["placeholders"] {
    return Object.fromEntries(this.#values);
  }
}

/** A slice of a string keeps the whole string in memory; this copy does not. */
export const detach = (slice: string): string => JSON.parse(JSON.stringify(slice));

const tooMany = () =>
  new SpanwiseError(
    "LIMIT_EXCEEDED",
    `A redaction map holds at most ${LIMITS.placeholders.toLocaleString("en")} placeholders. Start a new one.`,
  );

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Messages quote nothing from the map, as they may end up in a log. */
export function checkMap(map: unknown): RedactionMap {
  const invalid = (finding: string) =>
    new SpanwiseError("INVALID_DATA", `The redaction map cannot be used: ${finding}.`);
  if (!isRecord(map)) throw invalid(`it is ${kindOf(map)}, not the object that \`toJSON\` gives`);
  const { version, placeholders, found } = map;
  if (typeof version === "number" && version > 1) throw invalid(`its version, ${version}, needs a newer spanwise`);
  if (version !== 1 || !isRecord(placeholders) || !isRecord(found)) {
    throw invalid('it lacks "version": 1, "placeholders" or "found"');
  }
  const entries = Object.entries(placeholders);
  if (entries.length > LIMITS.placeholders) throw tooMany();
  const broken = entries.findIndex(([key, value]) => key.match(PLACEHOLDER)?.[0] !== key || typeof value !== "string");
  if (broken >= 0) throw invalid(`entry ${broken + 1} of "placeholders" is not of the form "[LABEL_1]": "text"`);
  for (const [label, values] of Object.entries(found)) {
    const isLabel = `[${label}_1]`.match(PLACEHOLDER)?.[0] === `[${label}_1]`;
    if (!isLabel || !Array.isArray(values) || values.some((value) => typeof value !== "string")) {
      throw invalid('"found" is not of the form "LABEL": ["text"]');
    }
  }
  return map as unknown as RedactionMap;
}
