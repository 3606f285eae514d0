import { SpanwiseError } from "../errors.ts";
import { thresholdsFor, typeName } from "../pipelines/spans/options.ts";
import type { Recognizer, SelectOptions } from "../types.ts";
import { datasetOf, misfitsOf, rangeKey, type Dataset, type Rename } from "./dataset.ts";
import type { Example, Label, Misfit } from "./example.ts";
import { inOrder } from "./in-order.ts";
import { checkOptionsWith } from "./options.ts";
import { bootstrapInterval, noCounts, scoresOf, type Counts, type Scores } from "./scores.ts";

export type Head = "fixed" | "open";

export interface EvaluateOptions extends SelectOptions {
  /** By default "fixed" if the labels are the model's own or it has no other head, and otherwise "open". */
  head?: Head;
  /** Applies to the data's labels and to the fixed head's. */
  rename?: Rename;
  onProgress?: (progress: { done: number; total: number }) => void;
  signal?: AbortSignal;
}

export interface Evaluation extends Scores {
  /** The 95% bootstrap interval of `f1`. */
  ci: [low: number, high: number];
  perType: Record<string, Scores>;
  head: Head;
  /** Labels that cut a word. They count as missed. */
  misfits: Misfit[];
}

type Tagger = (example: Required<Example>) => Promise<Label[]>;

/** Strict micro F1: an entity is right if its start, end and type all are. */
export async function evaluate(
  ner: Recognizer,
  examples: readonly Example[],
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  checkOptionsWith(options, ["head", "rename"], ["threshold", "nested", "onProgress", "signal"]);
  const data = datasetOf(examples, options.rename);
  const head = options.head ?? defaultHead(ner, data, options);
  if (head !== "fixed" && head !== "open") throw new SpanwiseError("INVALID_OPTION", 'head must be "fixed" or "open".');
  const tag = (head === "fixed" ? fixedTagger : openTagger)(ner, data, options);

  const byType = new Map(data.types.toSorted().map((type) => [type, noCounts()]));
  const byExample: Counts[] = [];
  for await (const [{ spans }, entities] of inOrder(data.examples, tag)) {
    const counts = noCounts();
    const count = (kind: keyof Counts, label: string) => {
      counts[kind]++;
      byType.get(label)![kind]++;
    };
    // The model gives a range one type, which has to be the most specific.
    const expected = new Map(spans.toReversed().map((span) => [rangeKey(span), span.label]));
    for (const label of expected.values()) count("expected", label);
    for (const entity of entities) {
      count("found", entity.label);
      if (expected.get(rangeKey(entity)) === entity.label) count("correct", entity.label);
    }
    byExample.push(counts);
    options.onProgress?.({ done: byExample.length, total: examples.length });
  }

  return {
    ...scoresOf(byExample),
    ci: bootstrapInterval(byExample),
    perType: Object.fromEntries([...byType].map(([type, counts]) => [type, scoresOf([counts])])),
    head,
    misfits: data.examples.flatMap((example) => misfitsOf(example, (text) => ner.tokenize(text))),
  };
}

function defaultHead(ner: Recognizer, { types }: Dataset, { threshold, nested }: EvaluateOptions): Head {
  const wantsScores = threshold !== undefined || nested !== undefined;
  return !ner.openTypes || (!wantsScores && types.every((type) => ner.labels.includes(type))) ? "fixed" : "open";
}

function fixedTagger(ner: Recognizer, data: Dataset, { threshold, nested, signal }: EvaluateOptions): Tagger {
  const known = new Set(ner.labels.map(data.spell));
  if (!data.types.some((type) => known.has(type))) {
    const finding = `The data's labels (${data.types.join(", ")}) are not the model's (${ner.labels.join(", ")})`;
    throw new SpanwiseError("INVALID_DATA", `${finding}. Pair them up with the rename option.`);
  }
  return async ({ input, types }) => {
    const entities = await ner.entities(input, { threshold, nested, signal });
    const spelled = entities.map((entity) => ({ ...entity, label: data.spell(entity.label) }));
    return spelled.filter((entity) => types.includes(entity.label));
  };
}

function openTagger(ner: Recognizer, data: Dataset, { threshold, nested, signal }: EvaluateOptions): Tagger {
  // An example is asked for its own types only, and a threshold for any other would be refused.
  const all = data.types.map((label) => ({ label, name: typeName(label) }));
  const values = thresholdsFor(all, threshold);
  const thresholds = new Map(data.types.map((type, index) => [type, values[index]]));
  return async ({ input, types }) => {
    if (types.length === 0) return [];
    const own = Object.fromEntries(types.map((type) => [type, thresholds.get(type)!]));
    return ner.entities(input, { types, threshold: own, nested, signal });
  };
}
