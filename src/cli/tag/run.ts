import type { EntityOptions, Input, Recognizer } from "../../types.ts";
import type { BadRow, Row } from "../read/row.ts";
import type { Formatter, Tagged } from "./formats.ts";

export interface RunOptions {
  entityOptions: EntityOptions;
  tokens: boolean;
  /** How many good rows to pass over, as an earlier run has tagged them. */
  skip: number;
  refuse: Formatter["refuse"];
  onBadRow(row: BadRow): void;
}

/** Tags the good rows, in order, and holds only those that the model is working on. */
export async function* tagRows(
  ner: Recognizer,
  rows: AsyncIterable<Row | BadRow> | Iterable<Row>,
  { entityOptions, tokens, skip, refuse, onBadRow }: RunOptions,
): AsyncGenerator<Tagged> {
  const waiting: Row[] = [];
  let failure: { error: unknown } | undefined;

  async function* inputs(): AsyncGenerator<Input> {
    let seen = 0;
    try {
      for await (const row of rows) {
        const problem = "problem" in row ? row.problem : refuse?.(row);
        if (problem !== undefined) {
          onBadRow({ place: row.place, problem });
        } else if (seen++ >= skip) {
          waiting.push(row as Row);
          yield (row as Row).input;
        }
      }
    } catch (error) {
      // The rows before the failure are still finished.
      failure = { error };
    }
  }

  for await (const entities of ner.pipe(inputs(), entityOptions)) {
    const row = waiting.shift()!;
    yield { row, entities, tokens: tokens ? tokensOf(ner, row, entityOptions.offsets) : undefined };
  }
  if (failure) throw failure.error;
}

function tokensOf(ner: Recognizer, row: Row, offsets: EntityOptions["offsets"]): Tagged["tokens"] {
  if (typeof row.input === "string") return ner.tokenize(row.input, { offsets });
  let end = -1;
  return row.input.map((text) => {
    const start = end + 1;
    end = start + (offsets === "codepoints" ? [...text].length : text.length);
    return { text, start, end };
  });
}
