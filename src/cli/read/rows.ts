import { SpanwiseError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { joinPieces, nameOf, readPieces, STDIN, type Piece } from "../files.ts";
import { readJson, readJsonLines } from "./json.ts";
import { Rewindable, wholeLines, withoutLineEnd } from "./lines.ts";
import { textFields, type BadRow, type ReadContext, type Row } from "./row.ts";
import { formatByName, type InputFormat, type Source } from "./sources.ts";
import { readTable } from "./table.ts";

export interface ReadOptions extends Pick<ReadContext, "onColumns" | "onNote"> {
  format?: InputFormat;
  column?: string;
  encoding?: string;
}

/** A file that opens with this many bad rows and no good one is the wrong file, or is read the wrong way. */
const PATIENCE = 1000;

export async function* readRows(sources: readonly Source[], options: ReadOptions): AsyncGenerator<Row | BadRow> {
  let before = 0;
  for (const { path, size } of sources) {
    let opening: BadRow[] | undefined = [];
    for await (const row of readFile(path, options)) {
      if ("problem" in row) {
        if (!opening) yield row;
        else if (opening.push(row) === PATIENCE) break;
        continue;
      }
      yield* opening ?? [];
      opening = undefined;
      const length = typeof row.input === "string" ? row.input.length : row.input.join(" ").length;
      if (length <= LIMITS.textLength) yield { ...row, position: before + row.position };
      else yield { place: row.place, problem: `its text is over ${LIMITS.textLength.toLocaleString("en")} characters` };
    }
    if (opening?.length) {
      const others = opening.length > 1 ? ` None of the first ${opening.length} rows can be read.` : "";
      throw new SpanwiseError("INVALID_DATA", `${opening[0].place}: ${opening[0].problem}.${others}`);
    }
    before += size ?? 0;
  }
}

async function* readFile(path: string, options: ReadOptions): AsyncGenerator<Row | BadRow> {
  const stream = readPieces(path, { encoding: options.encoding });
  const pieces = new Rewindable(stream);
  const context = { ...options, name: nameOf(path), column: options.column ?? "text" };
  const origin: Record<string, string> = path === STDIN ? {} : { file: path };
  try {
    const format = options.format ?? guessFormat(path, await peek(pieces), options.column);
    if (format === "csv" || format === "tsv") {
      yield* readTable(pieces, context);
    } else if (format === "jsonl") {
      yield* readJsonLines(pieces, context);
    } else if (format === "json") {
      yield* readJson(pieces, context);
    } else if (format === "lines") {
      for await (const { text, line, position } of wholeLines(context.name, pieces)) {
        const input = withoutLineEnd(text);
        yield {
          place: `${context.name}, line ${line}`,
          fields: textFields({ ...origin, text: input }),
          input,
          position,
        };
      }
    } else {
      const input = await joinPieces(path, pieces);
      yield { place: context.name, fields: textFields({ ...origin, text: input }), input, position: input.length };
    }
  } finally {
    await stream.return(undefined);
  }
}

/** The first line that is not blank, or as much of it as tells its kind. */
async function peek(pieces: Rewindable<Piece>): Promise<string> {
  const taken: Piece[] = [];
  let start = "";
  for (let piece; start.length < 4096 && !/[\r\n]/.test(start) && (piece = await pieces.take());) {
    taken.push(piece);
    start = (start + piece.text).trimStart();
  }
  pieces.putBack(taken);
  return start.trimEnd();
}

/** The name decides, except between the two layouts of JSON, which people give each other's names. */
function guessFormat(path: string, start: string, column: string | undefined): InputFormat {
  const named = formatByName(path);
  if (named === "csv" || named === "tsv" || (named === "text" && column === undefined)) return named;
  if (/^(?:\[\s*(?:[{"\]]|$)|\{$)/.test(start)) return "json";
  if (named === "json") return /^\{.*\}$/s.test(start) ? "jsonl" : "json";
  if (named === "jsonl" || start.startsWith("{")) return "jsonl";
  const namesTextColumn = /^"?text"?[,;\t]\S|\S[,;\t]"?text"?(?:[,;\t]|$)/i.test(start);
  return column !== undefined || namesTextColumn ? "csv" : "text";
}
