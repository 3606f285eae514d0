import { existsSync, statSync } from "node:fs";
import type { EntityOptions } from "../../types.ts";
import { misuse, type Values } from "../command.ts";
import { checkWritable, refuseOverwrite, STDIN } from "../files.ts";
import { choiceOption, ENCODING_OPTION, listOption, MODEL_OPTIONS, thresholdOption } from "../options.ts";
import type { ReadOptions } from "../read/rows.ts";
import { INPUT_FORMATS, listSources, type Source } from "../read/sources.ts";
import { formatByExtension, FORMATS, type Format } from "./formats.ts";
import { journalPath } from "./journal.ts";

export const TAG_OPTIONS = {
  text: { value: "TEXT", multiple: true, help: "tag this text instead of files" },
  types: {
    value: "A,B",
    short: "t",
    multiple: true,
    help: "the types to find, in your own words (default: the model's own)",
  },
  threshold: { value: "X", help: "the lowest score to keep, or TYPE=X,... (default: 0.5)" },
  nested: { help: "also keep entities that lie inside others" },
  column: { value: "NAME", short: "c", help: "the column or field that holds the text (default: text)" },
  "input-format": { value: "KIND", help: `${INPUT_FORMATS.join(", ")} (default: by name or first line)` },
  ...ENCODING_OPTION,
  format: {
    value: "KIND",
    short: "f",
    help: `${FORMATS.join(", ")} (default: by --output; pretty on a terminal; jsonl)`,
  },
  output: { value: "FILE", short: "o", help: "write here instead of to standard output" },
  resume: { help: "continue the run that was writing --output" },
  offsets: { value: "utf16|codepoints", help: "count offsets as JavaScript or as Python does (default: utf16)" },
  tokens: { help: "add each word's [start, end]" },
  ...MODEL_OPTIONS,
} as const;

export interface Settings {
  sources: Source[];
  read: ReadOptions;
  entityOptions: EntityOptions;
  format: Format;
  output: string | undefined;
  /** Whether the input is files that can be read twice. */
  rereadable: boolean;
  resumable: boolean;
}

/** Checks the arguments against each other and the disk, before any model is loaded. */
export async function settle(operands: string[], values: Values<typeof TAG_OPTIONS>): Promise<Settings> {
  if (values.text && operands.length > 0) {
    throw misuse(`Give --text or files, not both. If "${operands[0]}" is part of the text, put quotes around it all.`);
  }
  if (!values.text && operands.length === 0 && process.stdin.isTTY) {
    throw misuse('There is nothing to tag. Give files, --text "…", or a pipe. See `spanwise tag --help`.');
  }
  const output = values.output === "-" ? undefined : values.output;
  const onTerminal = process.stdout.isTTY && !values.tokens;
  const format =
    choiceOption("format", values.format, FORMATS) ??
    (output ? formatByExtension(output) : onTerminal ? "pretty" : "jsonl");
  const forPeople = format === "pretty" || format === "html";
  if (forPeople && values.tokens) throw misuse(`--format ${format} cannot show --tokens. Use jsonl or csv.`);
  if (output && /\.(xlsx?|ods|parquet|gz|zip)$/i.test(output)) {
    throw misuse(`${output} would not be what its name says: tag writes ${FORMATS.slice(1).join(", ")}.`);
  }
  if (output !== undefined) checkWritable(output);
  const offsets = choiceOption("offsets", values.offsets, ["utf16", "codepoints"]);
  const inputFormat = choiceOption("input-format", values["input-format"], INPUT_FORMATS);

  const sources = await listSources(values.text || operands.length > 0 ? operands : [STDIN], {
    anyExtension: inputFormat !== undefined,
    earlierOutput: output !== undefined && existsSync(journalPath(output)) ? output : undefined,
  });
  refuseOverwrite(
    output,
    sources.map(({ path }) => path),
  );

  const rereadable = sources.length > 0 && sources.every(({ size }) => size !== undefined);
  const toFile = output !== undefined && (!existsSync(output) || statSync(output).isFile());
  const resumable = rereadable && toFile && !forPeople;
  if (values.resume && !resumable) {
    throw misuse("--resume needs files as input, a file as --output, and the format jsonl, json, csv or tsv.");
  }
  return {
    sources,
    read: { format: inputFormat, column: values.column, encoding: values.encoding },
    entityOptions: {
      types: listOption(values.types),
      threshold: thresholdOption(values.threshold),
      nested: values.nested,
      offsets: forPeople ? undefined : offsets,
    },
    format,
    output,
    rereadable,
    resumable,
  };
}
