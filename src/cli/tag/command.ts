import type { Recognizer } from "../../types.ts";
import { defineCommand, EXIT, type Values } from "../command.ts";
import { isGzip, nameOf } from "../files.ts";
import { loadModel } from "../model.ts";
import { loadOptions } from "../options.ts";
import { openOutput, safeFor } from "../output.ts";
import { duration, startProgress } from "../progress.ts";
import { textFields, type Row } from "../read/row.ts";
import { readRows } from "../read/rows.ts";
import { formatByName } from "../read/sources.ts";
import { canRedraw, counted, say, stdoutHasColour } from "../terminal.ts";
import { createFormatter } from "./formats.ts";
import { describeJob } from "./job.ts";
import { openResumable } from "./journal.ts";
import { tagRows } from "./run.ts";
import { settle, TAG_OPTIONS, type Settings } from "./settings.ts";

type TagValues = Values<typeof TAG_OPTIONS>;

export const tagCommand = defineCommand({
  summary: "Find the entities in texts, tables, JSON, folders or standard input.",
  operands: ["[FILE...]"],
  options: TAG_OPTIONS,
  examples: [
    '--text "Nora takes ibuprofen." --types person,drug',
    "reviews.csv --column comment --output tagged.csv --resume",
    "contract.txt --output review.html",
  ],
  async run(operands, values) {
    const settings = await settle(operands, values);
    const ner = await loadModel(values);
    try {
      // Has the model check the options, even if there turns out to be no row.
      await ner.entities("", settings.entityOptions);
      return await tag(ner, settings, values);
    } finally {
      ner.dispose();
    }
  },
});

async function tag(ner: Recognizer, settings: Settings, values: TagValues): Promise<number> {
  const { sources, read, entityOptions, format } = settings;
  const tokens = values.tokens ?? false;
  const columns = await survey(settings);
  const formatter = createFormatter(format, {
    columns,
    tokens,
    colour: settings.output === undefined && stdoutHasColour(),
    captions:
      sources.length > 1 || sources.some(({ size, path }) => size && (read.format ?? formatByName(path)) !== "text"),
    title: sources.length === 1 ? `Entities in ${nameOf(sources[0].path)}` : "Entities",
  });
  const output = await openDestination(ner, settings, values);
  const report = startReport(settings, output.rowsDone);
  const onColumns = (names: readonly string[]) => columns.size === 0 && names.forEach((name) => columns.add(name));
  const rows = values.text?.map(textRow) ?? readRows(sources, { ...read, onColumns, onNote: say });
  // The pretty format has already made its text safe, and has colours of its own.
  const shown = (text: string) => (format === "pretty" ? text : safeFor(settings.output, text));

  let count = output.rowsDone;
  let badRows = 0;
  try {
    for await (const tagged of tagRows(ner, rows, {
      entityOptions,
      tokens,
      skip: output.rowsDone,
      refuse: formatter.refuse,
      onBadRow({ place, problem }) {
        badRows++;
        say(`Skipped ${place}: ${problem}.`);
      },
    })) {
      const text = formatter.row(tagged, count++);
      if (text !== "") await output.write(shown(text));
      report.update(count, tagged.row.position);
    }
    await output.finish(shown(formatter.end(count)));
  } finally {
    report.stop();
    await output.close();
  }

  if (badRows > 0) say(`Tagged ${counted(count, "row")} and skipped ${badRows.toLocaleString("en")}.`);
  else if (count === 0) say("The input has no rows.");
  else if (settings.output !== undefined && canRedraw())
    say(`Wrote ${counted(count, "row")} to ${settings.output} in ${duration(performance.now())}.`);
  return badRows > 0 ? EXIT.skippedRows : EXIT.done;
}

const textRow = (text: string): Row => ({ place: "--text", fields: textFields({ text }), input: text, position: 0 });

/**
 * Reads the input once without tagging, for the names of all its fields. That takes a sliver of the run's time,
 * and a file that cannot be read then stops the run before it has written anything.
 */
async function survey({ sources, read, format, output, rereadable }: Settings): Promise<Set<string>> {
  const columns = new Set<string>();
  if (!rereadable || (output === undefined && format !== "csv" && format !== "tsv")) return columns;
  const onColumns = (names: Iterable<string>) => [...names].forEach((name) => columns.add(name));
  const isTable = format === "csv" || format === "tsv";
  const progress = startProgress("Checking the input");
  const total = totalBytes(sources);
  try {
    for await (const row of readRows(sources, { ...read, onColumns })) {
      if ("problem" in row) continue;
      if (isTable) onColumns(row.fields.keys());
      progress.update(row.position, total);
    }
  } finally {
    progress.stop();
  }
  return columns;
}

async function openDestination(ner: Recognizer, settings: Settings, values: TagValues) {
  const { sources, read, entityOptions, format, output, resumable } = settings;
  if (!resumable) return { ...openOutput(output), rowsDone: 0 };
  const job = await describeJob(sources, ner, values.model, {
    ...entityOptions,
    offsets: entityOptions.offsets ?? "utf16",
    precision: loadOptions(values).precision ?? "exact",
    column: read.column,
    encoding: read.encoding,
    "input-format": read.format,
    format,
    tokens: values.tokens,
  });
  return openResumable(output!, job, values.resume ?? false);
}

function totalBytes(sources: Settings["sources"]): number | undefined {
  if (sources.some(({ path, size }) => size === undefined || isGzip(path))) return undefined;
  return sources.reduce((total, { size }) => total + size!, 0);
}

function startReport({ sources, output, format }: Settings, rowsDone: number) {
  const line = startProgress("Tagging");
  const total = totalBytes(sources);
  const began = performance.now();
  // Rows that scroll by on the terminal are their own progress.
  const silent = !canRedraw() || (output === undefined && process.stdout.isTTY && format !== "html");
  return {
    update(rows: number, position: number) {
      if (silent) return;
      const rate = (1000 * (rows - rowsDone)) / (performance.now() - began);
      line.update(position, total, `${counted(rows, "row")}  ${rate.toFixed(rate < 10 ? 1 : 0)} rows/s`);
    },
    stop: line.stop,
  };
}
