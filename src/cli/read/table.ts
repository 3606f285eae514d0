import type { Piece } from "../files.ts";
import { counted } from "../terminal.ts";
import { countFilled, takeRecord } from "./cells.ts";
import { takeHeader } from "./header.ts";
import { Rewindable, wholeLines } from "./lines.ts";
import type { BadRow, Fields, ReadContext, Row } from "./row.ts";

export async function* readTable(pieces: AsyncIterable<Piece>, context: ReadContext): AsyncGenerator<Row | BadRow> {
  const source = new Rewindable(wholeLines(context.name, pieces));
  const header = await takeHeader(source, context);
  if (!header) return;
  const names = distinctNames(header.names);
  // Spreadsheets pad rows with nameless cells. Those are fields only where they hold something.
  const width = header.names.findLastIndex(Boolean) + 1;
  context.onColumns?.(names.slice(0, width));

  for (let record; (record = await takeRecord(source, header.dialect));) {
    const { cells, lines } = record;
    const place = `${context.name}, line ${lines[0].line}`;
    if (!cells) {
      yield { place, problem: 'a quote opens a cell and is not closed. Inside quotes, write a quote as ""' };
    } else if (countFilled(cells) === 0) {
      continue;
    } else if (cells.length < width || cells.length > names.length) {
      const advice = cells.length < width ? "" : ". Put quotes around a cell that contains the separator";
      yield { place, problem: `it has ${counted(cells.length, "cell")}, but the header has ${names.length}${advice}` };
    } else {
      const fields: Fields = new Map();
      cells.forEach((cell, index) => (index < width || cell !== "") && fields.set(names[index], JSON.stringify(cell)));
      yield { place, fields, input: cells[header.textIndex], position: lines.at(-1)!.position };
    }
  }
}

/** A blank or repeated name gets its column's number, so that no cell hides another. */
function distinctNames(names: readonly string[]): string[] {
  const taken = new Set(names);
  const seen = new Set([""]);
  return names.map((name, index) => {
    if (!seen.has(name)) {
      seen.add(name);
      return name;
    }
    let renamed = `${name || "column"}_${index + 1}`;
    while (taken.has(renamed)) renamed += "_";
    taken.add(renamed);
    return renamed;
  });
}
