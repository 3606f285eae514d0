import { stringify } from "csv-stringify/sync";
import { extname } from "node:path";
import { checkPageLength, renderPage, type Passage } from "../../render/page.ts";
import type { Entity, Token } from "../../types.ts";
import { listNames, type Fields, type Row } from "../read/row.ts";
import { printable } from "../terminal.ts";
import { prettyText } from "./pretty.ts";

export const FORMATS = ["pretty", "jsonl", "json", "csv", "tsv", "html"] as const;
export type Format = (typeof FORMATS)[number];

export function formatByExtension(path: string): Format {
  const extension = extname(path).slice(1).toLowerCase().replace(/^htm$/, "html");
  return FORMATS.find((format) => format === extension) ?? "jsonl";
}

export interface Tagged {
  row: Row;
  entities: Entity[];
  tokens?: Token[];
}

export interface Formatter {
  /** Why this format cannot hold the row, if it cannot. Asked about every row, in order, before it is tagged. */
  refuse?(row: Row): string | undefined;
  /** The text for the row with this index. The first also carries whatever opens the output. */
  row(tagged: Tagged, index: number): string;
  end(count: number): string;
}

export interface FormatOptions {
  /** Every field of the input, if it could be read ahead; otherwise filled from the first row. */
  columns: Set<string>;
  tokens: boolean;
  colour: boolean;
  /** Whether each text needs its place shown. */
  captions: boolean;
  title: string;
}

const textOf = ({ input }: Row): string => (typeof input === "string" ? input : input.join(" "));

export function createFormatter(format: Format, options: FormatOptions): Formatter {
  switch (format) {
    case "jsonl":
      return { row: (tagged) => `${jsonRecord(tagged)}\n`, end: () => "" };
    case "json":
      return {
        row: (tagged, index) => `${index === 0 ? "[" : ","}\n${jsonRecord(tagged)}`,
        end: (count) => (count === 0 ? "[]\n" : "\n]\n"),
      };
    case "csv":
    case "tsv":
      return tableFormatter(format === "csv" ? "," : "\t", options);
    case "html":
      return pageFormatter(options);
    case "pretty":
      return {
        row: ({ row, entities }, index) =>
          (options.captions && index > 0 ? "\n" : "") +
          prettyText(textOf(row), entities, options.colour, options.captions ? row.place : undefined),
        end: () => "",
      };
  }
}

function resultFields({ entities, tokens }: Tagged): Fields {
  const fields: Fields = new Map([["entities", JSON.stringify(entities)]]);
  if (tokens) fields.set("tokens", JSON.stringify(tokens.map(({ start, end }) => [start, end])));
  return fields;
}

/** The input's names and then the results'. An input field with a result's name is kept as "input_NAME". */
function outputNames(inputNames: readonly string[], resultNames: readonly string[]): string[] {
  const kept = inputNames.map((name) => {
    if (!resultNames.includes(name)) return name;
    let renamed = `input_${name}`;
    while (inputNames.includes(renamed)) renamed = `input_${renamed}`;
    return renamed;
  });
  return [...kept, ...resultNames];
}

function jsonRecord(tagged: Tagged): string {
  const results = resultFields(tagged);
  const names = outputNames([...tagged.row.fields.keys()], [...results.keys()]);
  const values = [...tagged.row.fields.values(), ...results.values()];
  // JSON leaves some controls bare, which a terminal would obey when the file is shown.
  return printable(`{${names.map((name, index) => `${JSON.stringify(name)}:${values[index]}`).join(",")}}`);
}

/** A spreadsheet takes a cell with a leading apostrophe as text. A plain number needs none, and stays a number. */
function inert(cell: string): string {
  const isFormula = /^(?:\s*[=+\-@＝＋－＠]|[\t\r])/.test(cell) && !/^[+-]\d[\d.,]*(?:e[+-]?\d+)?%?$/i.test(cell);
  return isFormula ? `'${cell}` : cell;
}

function tableFormatter(delimiter: string, { columns, tokens }: FormatOptions): Formatter {
  // Quotes also go around the other separators, which a spreadsheet in another locale would split at.
  const line = (cells: string[]) => stringify([cells.map(inert)], { delimiter, quoted_match: /[,;\t\r\n]/ });
  const header = () => line(outputNames([...columns], tokens ? ["entities", "tokens"] : ["entities"]));
  const toCell = (json = "null"): string => (json === "null" ? "" : json.startsWith('"') ? JSON.parse(json) : json);
  return {
    refuse({ fields }) {
      if (columns.size === 0) for (const name of fields.keys()) columns.add(name);
      const extra = [...fields.keys()].filter((name) => !columns.has(name));
      if (extra.length === 0) return undefined;
      return `the first row had no ${listNames(extra)}, so the table has no such column. Read a file, or write JSONL`;
    },
    row(tagged, index) {
      const cells = [...columns].map((name) => toCell(tagged.row.fields.get(name)));
      return (index === 0 ? header() : "") + line([...cells, ...resultFields(tagged).values()]);
    },
    end: (count) => (count === 0 && columns.size > 0 ? header() : ""),
  };
}

function pageFormatter({ captions, title }: FormatOptions): Formatter {
  // The legend, at the top, counts every entity, so nothing can be written before the end.
  const passages: Passage[] = [];
  let length = 0;
  return {
    refuse: (row) => void checkPageLength((length += textOf(row).length)),
    row({ row, entities }) {
      passages.push({ text: textOf(row), entities, title: captions ? row.place : undefined });
      return "";
    },
    end: () => renderPage(passages, { title }),
  };
}
