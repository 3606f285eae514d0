import { CsvError, parse } from "csv-parse/sync";
import { LIMITS } from "../../limits.ts";
import type { Piece } from "../files.ts";
import { withoutLineEnd, type Rewindable } from "./lines.ts";

export interface Dialect {
  delimiter: string;
  /** Whether a space follows each delimiter. */
  padded: boolean;
}

/** A record's cells, or why it has none: a quoted cell goes on past the text, or a quote is misplaced. */
function parseCells(text: string, { delimiter, padded }: Dialect, strict: boolean): string[] | "open" | "broken" {
  const record = withoutLineEnd(text);
  if (!padded && !record.includes('"')) return record.split(delimiter);
  try {
    return parse(record, { delimiter, ltrim: padded, relax_quotes: !strict })[0] ?? [];
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return error.code === "CSV_QUOTE_NOT_CLOSED" ? "open" : "broken";
  }
}

export interface CellRecord {
  /** Undefined if the first line opens a quote that nothing closes. */
  cells: string[] | undefined;
  lines: Piece[];
}

/**
 * Takes the next record. A stray quote within one line is text. A record of several lines must be quoted by the
 * book, or else one unclosed quote would swallow the rows after it; if it is not, only its first line is given up.
 */
export async function takeRecord(source: Rewindable<Piece>, dialect: Dialect): Promise<CellRecord | undefined> {
  const first = await source.take();
  if (!first) return undefined;
  const lines = [first];
  let text = first.text;
  let cells = parseCells(text, dialect, false);
  for (let next; cells === "open" && text.length <= LIMITS.rowLength && (next = await source.take());) {
    lines.push(next);
    text += next.text;
    if (next.text.replaceAll('""', "").includes('"')) cells = parseCells(text, dialect, true);
  }
  if (Array.isArray(cells)) return { cells, lines };
  source.putBack(lines.slice(1));
  return { cells: undefined, lines: [first] };
}

export const countFilled = (cells: readonly string[]): number => cells.filter((cell) => cell.trim() !== "").length;
