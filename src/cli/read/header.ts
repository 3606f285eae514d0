import { SpanwiseError } from "../../errors.ts";
import type { Piece } from "../files.ts";
import { countFilled, takeRecord, type Dialect } from "./cells.ts";
import type { Rewindable } from "./lines.ts";
import { listNames, matchNames, type ReadContext } from "./row.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** A table of one column has no delimiter, so its commas are text. This one is not a character. */
const NO_DELIMITER = "\uffff";
const SEARCHED_ROWS = 30;

export interface Header {
  dialect: Dialect;
  names: string[];
  textIndex: number;
}

/** A row near the top, read as if it were the header. */
interface Candidate {
  dialect: Dialect;
  names: string[];
  lines: Piece[];
  filled: number;
  hasColumn: boolean;
}

/**
 * Takes the header, and any title above it. The header is the first row that names the column, if every row above
 * has fewer cells; otherwise the name may just be a value in the data. An empty file has no header.
 */
export async function takeHeader(source: Rewindable<Piece>, context: ReadContext): Promise<Header | undefined> {
  const above: Candidate[] = [];
  for (let row; above.length < SEARCHED_ROWS && (row = await takeCandidate(source, context.column));) {
    if (!row.hasColumn || (row.filled === 1 && (await headerFollows(source, context.column)))) {
      above.push(row);
      continue;
    }
    const { filled, lines } = row;
    if (above.some((title) => title.filled >= filled && title.filled > 1))
      throw noColumn(context, above, lines[0].line);
    if (above.length > 0) {
      context.onNote?.(`${context.name}: the header is on line ${lines[0].line}; what is above it is left out.`);
    }
    return toHeader(row, context);
  }
  if (above.length > 0) throw noColumn(context, above);
  return undefined;
}

/** The next row that is not empty, under the delimiter that gives it the column, or else the most cells. */
async function takeCandidate(source: Rewindable<Piece>, column: string): Promise<Candidate | undefined> {
  let first;
  do first = await source.take();
  while (first && /^(?:[\s,;|"]*|"?sep=.?"?\s*)$/i.test(first.text));
  if (!first) return undefined;
  source.putBack([first]);

  const readings: Candidate[] = [];
  for (const delimiter of DELIMITERS) {
    const gaps = first.text.trimEnd().split(delimiter).slice(1).filter(Boolean);
    const dialect = { delimiter, padded: gaps.length > 0 && gaps.every((gap) => gap.startsWith(" ")) };
    const { cells = [first.text], lines } = (await takeRecord(source, dialect))!;
    source.putBack(lines);
    const names = cells.map((cell) => cell.trim());
    readings.push({
      dialect,
      names,
      lines,
      filled: countFilled(names),
      hasColumn: matchNames(names, column).length > 0,
    });
  }
  const [best] = readings.toSorted((a, b) => +b.hasColumn - +a.hasColumn || b.names.length - a.names.length);
  for (const _ of best.lines) await source.take();
  return best;
}

/** Tells a title that happens to be the column's name from the header of a table with one column. */
async function headerFollows(source: Rewindable<Piece>, column: string): Promise<boolean> {
  const next = await takeCandidate(source, column);
  source.putBack(next?.lines ?? []);
  return next !== undefined && next.hasColumn && next.filled > 1 && !next.dialect.padded;
}

function toHeader({ dialect, names }: Candidate, { name, column }: ReadContext): Header {
  const matches = matchNames(names, column);
  if (matches.length > 1) {
    throw new SpanwiseError("INVALID_DATA", `${name} has ${matches.length} columns named "${column}". Rename one.`);
  }
  return {
    dialect: names.length === 1 ? { ...dialect, delimiter: NO_DELIMITER } : dialect,
    names,
    textIndex: names.indexOf(matches[0]),
  };
}

function noColumn({ name, column }: ReadContext, rows: Candidate[], laterLine?: number): SpanwiseError {
  // The likely header is the first row that is as wide as the table's last row in sight.
  const { names, lines } =
    rows.find((row) => row.filled > 1 && row.names.length >= rows.at(-1)!.names.length && !row.dialect.padded) ??
    rows[0];
  return new SpanwiseError(
    "INVALID_DATA",
    `${name} has no column "${column}". Its columns (line ${lines[0].line}) are ${listNames(names)}. ` +
      `Choose one with --column${laterLine ? `, or, if the header is line ${laterLine}, delete the lines above it` : ""}.`,
  );
}
