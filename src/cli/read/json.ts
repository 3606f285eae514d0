import { kindOf, messageOf, SpanwiseError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { tooLong, type Piece } from "../files.ts";
import { JsonValues, type JsonValue } from "../../json-values.ts";
import { wholeLines } from "./lines.ts";
import { listNames, matchNames, textFields, type BadRow, type Fields, type ReadContext, type Row } from "./row.ts";

/** One value a line. A broken line costs only itself. */
export async function* readJsonLines(pieces: AsyncIterable<Piece>, context: ReadContext): AsyncGenerator<Row | BadRow> {
  for await (const { text, line, position } of wholeLines(context.name, pieces)) {
    // Files that were joined end to end leave byte-order marks, which trim removes too.
    const json = text.trim();
    if (json === "") continue;
    const place = `${context.name}, line ${line}`;
    yield toRow(json, () => new JsonValues(false).write(json, line)[0], { place, position }, context.column);
  }
}

/** An array of records, or records one after another, laid out in any way. */
export async function* readJson(pieces: AsyncIterable<Piece>, context: ReadContext): AsyncGenerator<Row | BadRow> {
  const splitter = new JsonValues(true);
  let count = 0;
  let lastLine = 1;
  const broken = (finding: string, cause?: unknown) =>
    new SpanwiseError("INVALID_DATA", `${context.name}, line ${lastLine}: this is not JSON (${finding}).`, { cause });

  for await (const { text, line, position } of pieces) {
    lastLine = line;
    let values;
    try {
      values = splitter.write(text, line);
    } catch (error) {
      throw broken(messageOf(error).replace(/ at (chunk )?position.*/s, ""), error);
    }
    if (splitter.overflows) throw tooLong(`${context.name}, record ${count + 1}`, LIMITS.rowLength);
    for (const value of values) {
      const place = `${context.name}, line ${value.line}, record ${++count}`;
      yield toRow(value.text, () => value, { place, position }, context.column);
    }
  }
  if (splitter.unfinished) throw broken("it ends before its closing bracket");
}

function toRow(
  json: string,
  split: () => JsonValue,
  at: Pick<Row, "place" | "position">,
  column: string,
): Row | BadRow {
  const bad = (problem: string): BadRow => ({ place: at.place, problem });
  let record: unknown;
  try {
    record = JSON.parse(json);
  } catch (error) {
    return bad(`it is not JSON (${messageOf(error)})`);
  }
  if (typeof record === "string") return { ...at, fields: textFields({ [column]: record }), input: record };
  if (Array.isArray(record) || typeof record !== "object" || record === null) {
    return bad(`it is ${kindOf(record)}, not an object`);
  }

  const fields = fieldsOf(split());
  const names = [...fields.keys()];
  const matches = matchNames(names, column);
  if (matches.length !== 1) {
    return bad(`it has no field "${column}". Its fields are ${listNames(names) || "none"}. Choose one with --column`);
  }
  const input = (record as Record<string, unknown>)[matches[0]] ?? "";
  const isWords = Array.isArray(input) && input.every((word) => typeof word === "string");
  if (typeof input !== "string" && !isWords)
    return bad(`its "${matches[0]}" is ${kindOf(input)}, not a text or a list of words`);
  return { ...at, fields, input };
}

/** In a valid object, the marks alternate: a colon after each name, a comma after each value. */
function fieldsOf({ text, marks }: JsonValue): Fields {
  const edges = [0, ...marks, text.length - 1];
  const fields: Fields = new Map();
  for (let at = 0; at + 2 < edges.length; at += 2) {
    fields.set(JSON.parse(text.slice(edges[at] + 1, edges[at + 1])), text.slice(edges[at + 1] + 1, edges[at + 2]));
  }
  return fields;
}
