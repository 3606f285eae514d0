import { SpanwiseError } from "../errors.ts";
import type { EntityOptions, Recognizer } from "../types.ts";
import type { Finding } from "./findings.ts";
import { toLabel } from "./map.ts";
import { nameWithin } from "./names.ts";

/** spaCy's types that name no one. Every other fixed type is hidden, so a model's own labels are too. */
const IMPERSONAL = new Set("CARDINAL DATE LANGUAGE LAW MONEY ORDINAL PERCENT QUANTITY TIME".split(" "));

/** Asked as well where the model can, since its two heads miss different names. */
const DEFAULT_TYPES = new Map([
  ["person", "PERSON"],
  ["organization", "ORG"],
  ["location", "LOC"],
  ["street address", "ADDRESS"],
]);

/** Below the usual 0.5: hiding a word too many costs less than showing a name. */
const DEFAULT_THRESHOLD = 0.3;

export type Detector = (text: string, signal: AbortSignal | undefined) => Promise<Finding[]>;

export function createDetector(
  ner: Recognizer,
  { types, threshold }: Pick<EntityOptions, "types" | "threshold">,
): Detector {
  const fixed = types
    ? ner.labels.filter((label) => types.some((type) => sameWord(type, label)))
    : ner.labels.filter((label) => !IMPERSONAL.has(label));
  // A fixed label such as GPE is a code, and means nothing as a word.
  const open = !ner.openTypes ? [] : (types?.filter((type) => !ner.labels.includes(type)) ?? [...DEFAULT_TYPES.keys()]);

  const unknown = ner.openTypes ? undefined : types?.find((type) => !fixed.some((label) => sameWord(type, label)));
  if (unknown !== undefined) {
    throw new SpanwiseError(
      "INVALID_OPTION",
      `${ner.name} cannot find "${unknown}". Its types are ${ner.labels.join(", ")}.`,
    );
  }
  if (threshold !== undefined && open.length === 0) {
    throw new SpanwiseError("INVALID_OPTION", "A threshold applies to open types only, and none is being looked for.");
  }
  const thresholds =
    typeof threshold === "object" && threshold !== null
      ? { ...Object.fromEntries(open.map((type) => [type, DEFAULT_THRESHOLD])), ...threshold }
      : (threshold ?? DEFAULT_THRESHOLD);

  return async (text, signal) => {
    const [named, scored] = await Promise.all([
      fixed.length > 0 ? ner.entities(text, { signal }) : [],
      // Nested, so that a likely short span cannot displace the whole name around it.
      open.length > 0 ? ner.entities(text, { types: open, threshold: thresholds, nested: true, signal }) : [],
    ]);
    const wanted = [
      ...named.filter(({ label }) => fixed.includes(label)),
      ...scored.map((entity) => (types ? entity : { ...entity, label: DEFAULT_TYPES.get(entity.label)! })),
    ];
    return wanted.flatMap(({ start, end, label }) => {
      const { from, to } = nameWithin(text.slice(start, end));
      return from < to ? [{ start: start + from, end: start + to, label: toLabel(label) }] : [];
    });
  };
}

const sameWord = (a: string, b: string) => a.trim().toLowerCase() === b.trim().toLowerCase();
