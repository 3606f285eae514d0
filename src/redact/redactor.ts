import { kindOf, SpanwiseError, throwIfAborted } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Recognizer } from "../types.ts";
import { createDetector } from "./detect.ts";
import { mergeFindings, rangesOf, type Finding } from "./findings.ts";
import { checkMap, detach, PLACEHOLDER, Placeholders, type RedactionMap } from "./map.ts";
import { Mentions } from "./mentions.ts";
import { shortForms } from "./names.ts";
import { invalidOption, readOptions, type RedactorOptions } from "./options.ts";
import { checkText, restorerOf, type Restorer } from "./restore.ts";
import { findByRules } from "./rules/index.ts";

export interface RedactOptions {
  signal?: AbortSignal;
}

export interface Redactor extends Restorer {
  /** The text with a placeholder for each thing to hide. */
  redact(text: string, options?: RedactOptions): Promise<string>;
  /** Several texts at once, such as a chat's messages: a name found in any of them is hidden in all. */
  redactAll(texts: readonly string[], options?: RedactOptions): Promise<string[]>;
  toJSON(): RedactionMap;
}

/** One redactor serves one conversation. With `null` for a model, it applies only rules, terms and patterns. */
export function createRedactor(ner: Recognizer | null, options: RedactorOptions = {}): Redactor {
  const { rules, terms, patterns } = readOptions(options);
  if (ner !== null && typeof ner?.entities !== "function") {
    throw invalidOption(`createRedactor takes the model that \`await load()\` gives, not ${kindOf(ner)}.`);
  }
  if (ner === null && (options.types ?? options.threshold) !== undefined)
    throw invalidOption("types and threshold need a model.");
  const detect = ner && createDetector(ner, options);

  const saved = options.map === undefined ? undefined : checkMap(options.map);
  const placeholders = new Placeholders(saved?.placeholders ?? {});
  const found = new Map<string, Set<string>>();
  const foundMentions = new Mentions();
  const termMentions = new Mentions();

  function learn(slice: string, label: string): void {
    // Only rules and patterns find longer values, and they find each mention themselves.
    if (slice.length > LIMITS.termLength || found.get(label)?.has(slice)) return;
    const value = detach(slice);
    found.set(label, (found.get(label) ?? new Set<string>()).add(value));
    for (const form of [value, ...shortForms(value, label)]) foundMentions.add(form, label);
  }

  for (const [label, term] of terms) termMentions.add(term.trim(), label, true);
  for (const [label, values] of Object.entries(saved?.found ?? {})) for (const value of values) learn(value, label);

  async function find(text: string, signal: AbortSignal | undefined): Promise<Finding[]> {
    const entities = (await detect?.(text, signal)) ?? [];
    const matches = patterns.flatMap(([label, pattern]) =>
      [...rangesOf(pattern, text)].map((range) => ({ ...range, label })),
    );
    return [...termMentions.find(text), ...matches, ...findByRules(text, rules), ...entities];
  }

  function hide(text: string, findings: readonly Finding[]): string {
    // Text that looks like a placeholder gets one of its own, or restoring would take it for a value's.
    const literals = [...rangesOf(PLACEHOLDER, text)].map((range) => ({ ...range, label: "LITERAL" }));
    let safe = "";
    let at = 0;
    for (const { start, end, label } of mergeFindings(text, [...literals, ...findings, ...foundMentions.find(text)])) {
      safe += text.slice(at, start) + placeholders.assign(text.slice(start, end), label);
      at = end;
    }
    return safe + text.slice(at);
  }

  // Calls take turns, so that each knows the names of those before it and the numbering does not depend on timing.
  let turn: Promise<unknown> = Promise.resolve();

  async function redactAll(given: readonly string[], { signal }: RedactOptions = {}): Promise<string[]> {
    const texts = checkTexts(given);
    const result = turn.then(async () => {
      const findings: Finding[][] = [];
      for (const text of texts) findings.push(await find(text, signal));
      throwIfAborted(signal);
      for (const [index, text] of texts.entries()) {
        for (const { start, end, label } of findings[index]) learn(text.slice(start, end), label);
      }
      return texts.map((text, index) => hide(text, findings[index]));
    });
    turn = result.catch(() => {});
    return result;
  }

  return {
    ...restorerOf(placeholders),
    redactAll,
    redact: async (text, redactOptions) => (await redactAll([text], redactOptions))[0],
    toJSON: () => ({
      version: 1,
      placeholders: placeholders.toJSON(),
      found: Object.fromEntries([...found].map(([label, values]) => [label, [...values]])),
    }),
  };
}

function checkTexts(texts: readonly string[]): string[] {
  if (!Array.isArray(texts))
    throw new SpanwiseError("INVALID_INPUT", `redactAll takes a list of texts, not ${kindOf(texts)}.`);
  return Array.from(texts, (text) => {
    if (checkText(text).length <= LIMITS.textLength) return text;
    throw new SpanwiseError(
      "LIMIT_EXCEEDED",
      `A text has at most ${LIMITS.textLength.toLocaleString("en")} characters. Split it up.`,
    );
  });
}
