import { kindOf, SpanwiseError } from "../errors.ts";
import { typeName } from "../pipelines/spans/options.ts";
import { wordsOf } from "../text/words.ts";
import type { Token } from "../types.ts";
import { textOf, type Example, type Label, type Misfit } from "./example.ts";

/** Other names for the data's labels, such as `{ PER: "person" }`. */
export type Rename = Readonly<Record<string, string>>;

export interface Dataset {
  examples: Required<Example>[];
  /** In order of appearance. */
  types: string[];
  /** The data set's spelling of a label, after renaming. */
  spell(label: string): string;
}

/** Checks examples, and gives each its types and its line. Labels that differ only in spelling become one. */
export function datasetOf(examples: readonly Example[], rename: Rename = {}): Dataset {
  if (!Array.isArray(examples) || examples.length === 0) {
    const found = Array.isArray(examples) ? "an empty list" : kindOf(examples);
    throw new SpanwiseError("INVALID_INPUT", `Expected a list of examples, as parseExamples gives, not ${found}.`);
  }
  if (typeof rename !== "object" || !rename || Object.values(rename).some((name) => typeof name !== "string")) {
    throw new SpanwiseError("INVALID_OPTION", 'rename must be an object of names, such as { PER: "person" }.');
  }
  const renamed = new Map(Object.entries(rename).map(([from, to]) => [typeName(from), to]));
  const spellings = new Map<string, string>();
  const spell = (label: string) => {
    const wanted = renamed.get(typeName(label)) ?? label;
    return spellings.get(typeName(wanted)) ?? wanted;
  };
  const learn = (label: string) => {
    const spelling = spell(label);
    spellings.set(typeName(spelling), spelling);
    return spelling;
  };

  const spelled = examples.map((example: Example, index) => {
    const line = example?.line ?? index + 1;
    check(example, line);
    const spans = example.spans.map(({ start, end, label }) => ({ start, end, label: learn(label) }));
    const types = example.types && [...new Set([...example.types.map(learn), ...spans.map((span) => span.label)])];
    return { input: example.input, spans, types, line };
  });
  const types = [...spellings.values()];
  if (types.length === 0) throw new SpanwiseError("INVALID_DATA", "The examples have no labels and name no types.");
  return { examples: spelled.map((example) => ({ ...example, types: example.types ?? types })), types, spell };
}

function check(example: Example, line: number): void {
  const isStrings = (list: unknown) => Array.isArray(list) && list.every((item) => typeof item === "string");
  const { input, spans, types = [] } = example ?? {};
  const refuse = (finding: string) => new SpanwiseError("INVALID_DATA", `The example at line ${line} ${finding}.`);
  if (!(typeof input === "string" || isStrings(input)) || !Array.isArray(spans) || !isStrings(types)) {
    throw refuse("must be { input, spans, types? }");
  }
  const { length } = textOf(input);
  for (const span of spans) {
    const { start, end, label } = span ?? {};
    const isRange = Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start < end && end <= length;
    if (!isRange || typeof label !== "string" || typeName(label) === "") {
      throw refuse(`has a span without a label or outside its text: ${JSON.stringify(span)}`);
    }
  }
}

export const rangeKey = ({ start, end }: Pick<Label, "start" | "end">): string => `${start}:${end}`;

/** The labels that cut a word or, if `maxWidth` is given, hold more words than that. */
export function misfitsOf(
  { input, spans, line }: Required<Example>,
  tokenize: (text: string) => Token[],
  maxWidth = Infinity,
): Misfit[] {
  if (spans.length === 0) return [];
  const tokens = typeof input === "string" ? tokenize(input) : [...wordsOf(input)].flat();
  const words = tokens.filter((token) => token.text.trim() !== "");
  const starts = new Map(words.map((word, index) => [word.start, index]));
  const ends = new Map(words.map((word, index) => [word.end, index]));
  const text = textOf(input);
  return spans.flatMap((span) => {
    const [first, last] = [starts.get(span.start), ends.get(span.end)];
    const misfit = (reason: string) => ({ ...span, line, text: text.slice(span.start, span.end), reason });
    if (first === undefined || last === undefined) {
      const cut = first === undefined ? span.start : span.end;
      const word = words.find(({ start, end }) => start < cut && cut < end);
      return misfit(word ? `it cuts the word "${word.text}"` : "it starts or ends in whitespace");
    }
    return last - first < maxWidth ? [] : misfit(`it has more than ${maxWidth} words`);
  });
}
