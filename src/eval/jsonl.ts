import { kindOf, messageOf } from "../errors.ts";
import { type JsonValue, JsonValues } from "../json-values.ts";
import type { OffsetOptions } from "../types.ts";
import { invalidLine, labelsOverWords, type Example, type Label } from "./example.ts";
import { isTag, rangesOfTags } from "./tags.ts";

type Fields = Record<string, unknown>;
type Fail = (finding: string) => never;
type Offsets = OffsetOptions["offsets"];

/** Ours and Prodigy's, spaCy's two, and doccano's two. */
const SPAN_FIELDS = ["spans", "entities", "ents", "label", "labels"];
const TAG_FIELDS = ["ner_tags", "tags", "labels"];

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const isStrings = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === "string");

type Source = Pick<JsonValue, "text" | "line">;

export function parseJsonl(lines: readonly string[], file: string, offsets: Offsets): Example[] {
  const sources = lines.map((text, index) => ({ text, line: index + 1 })).filter(({ text }) => text.trim() !== "");
  return parseRecords(sources, file, offsets);
}

export function parseJsonArray(lines: readonly string[], file: string, offsets: Offsets): Example[] {
  const values = new JsonValues(true);
  const sources = lines.flatMap((text, index) => {
    try {
      return values.write(`${text}\n`, index + 1);
    } catch (error) {
      throw invalidLine(file, index + 1, `this is not JSON (${messageOf(error)})`);
    }
  });
  if (values.unfinished) throw invalidLine(file, lines.length, "the file ends before its list does");
  return parseRecords(sources, file, offsets);
}

function parseRecords(sources: readonly Source[], file: string, offsets: Offsets): Example[] {
  return sources.flatMap(({ text, line }) => {
    const fail: Fail = (finding) => {
      throw invalidLine(file, line, finding);
    };
    const record = recordOf(text, fail);
    // Prodigy exports the examples that were turned down too. Their spans are not answers.
    if (record.answer === "reject" || record.answer === "ignore") return [];
    const { types } = record;
    if (types !== undefined && !isStrings(types)) fail('"types" must be a list of strings');
    return { ...contentOf(record, offsets, fail), ...(types && { types }), line };
  });
}

function recordOf(text: string, fail: Fail): Fields {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    fail(`expected one whole JSON record (${messageOf(error)})`);
  }
  // spaCy's training pairs: [text, { entities }].
  if (Array.isArray(value) && typeof value[0] === "string" && isFields(value[1]))
    return { ...value[1], text: value[0] };
  return isFields(value) ? value : fail(`expected a JSON record, not ${kindOf(value)}`);
}

function contentOf(record: Fields, offsets: Offsets, fail: Fail): Example {
  const text = record.text ?? record.data;
  const { tokens } = record;
  const lists = SPAN_FIELDS.map((field) => record[field]).filter(Array.isArray);
  const list = lists.find((items) => items.length > 0) ?? lists[0];

  if (isStrings(tokens) && (tokens.length > 0 || typeof text !== "string")) {
    const tags = TAG_FIELDS.map((field) => record[field]).find((value) => Array.isArray(value) && value.every(isTag));
    if (isStrings(tags)) {
      if (tags.length !== tokens.length) fail(`it has ${tokens.length} tokens but ${tags.length} tags`);
      return { input: tokens, spans: labelsOverWords(tokens, rangesOfTags(tags)) };
    }
    if (!list) fail('"tokens" needs "spans", or "tags" such as "B-PERSON", beside it');
    const ranges = list.map((item) => within(spanOf(item, fail), tokens.length, "tokens", fail));
    return { input: tokens, spans: labelsOverWords(tokens, ranges) };
  }

  if (typeof text !== "string")
    fail(`it needs a string "text" or a list "tokens", and its fields are ${JSON.stringify(Object.keys(record))}`);
  // Prodigy leaves "spans" out of an accepted example that has none.
  if (!list && record.answer !== "accept") fail(`it needs a list of labels, under one of ${SPAN_FIELDS.join(", ")}`);
  return { input: text, spans: labelsOverText(text, list ?? [], offsets, fail) };
}

function spanOf(item: unknown, fail: Fail): Label {
  const fields = isFields(item) ? [item.start ?? item.start_offset, item.end ?? item.end_offset, item.label] : item;
  const [start, end, label] = Array.isArray(fields) ? fields : [];
  if (Number.isInteger(start) && Number.isInteger(end) && typeof label === "string") return { start, end, label };
  return fail(
    `a label must be [start, end, "type"] or { start, end, label }, not ${JSON.stringify(item).slice(0, 80)}`,
  );
}

function within(span: Label, length: number, unit: string, fail: Fail): Label {
  if (span.start >= 0 && span.start < span.end && span.end <= length) return span;
  return fail(`the "${span.label}" at [${span.start}, ${span.end}) is empty or lies outside the ${length} ${unit}`);
}

function labelsOverText(text: string, items: unknown[], offsets: Offsets, fail: Fail): Label[] {
  const units = [0];
  for (const character of text) units.push(units.at(-1)! + character.length);
  return items.map((item) => {
    const span = spanOf(item, fail);
    const quoted = isFields(item) && typeof item.text === "string" ? item.text : undefined;
    // A label that quotes its text, as `spanwise tag` writes them, shows its own unit.
    const inUnits = quoted === undefined ? offsets === "utf16" : text.slice(span.start, span.end) === quoted;
    within(span, inUnits ? text.length : units.length - 1, "characters", fail);
    const [start, end] = inUnits ? [span.start, span.end] : [units[span.start], units[span.end]];
    const covered = text.slice(start, end);
    if (quoted !== undefined && covered !== quoted) fail(`the offsets of "${quoted}" point at "${covered}"`);
    // Selecting with a mouse often takes in a space.
    const lead = covered.length - covered.trimStart().length;
    if (lead === covered.length) fail(`the "${span.label}" at [${span.start}, ${span.end}) is only whitespace`);
    return { start: start + lead, end: start + covered.trimEnd().length, label: span.label };
  });
}
