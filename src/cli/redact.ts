import { resolve } from "node:path";
import { messageOf } from "../errors.ts";
import { createRedactor, createRestorer } from "../redact/index.ts";
import { RULE_NAMES } from "../redact/rules/index.ts";
import { defineCommand, misuse } from "./command.ts";
import { checkWritable, joinPieces, readPieces, readText, refuseDocument, refuseOverwrite, STDIN } from "./files.ts";
import { readMap, updateMap } from "./map-file.ts";
import { loadModel } from "./model.ts";
import { choiceOption, ENCODING_OPTION, listOption, MODEL_OPTIONS, thresholdOption } from "./options.ts";
import { openOutput, safeFor } from "./output.ts";

const FILE_OPTIONS = {
  text: { value: "TEXT", help: "take this text instead of a file" },
  output: { value: "FILE", short: "o", help: "write here instead of to standard output" },
  ...ENCODING_OPTION,
} as const;

export const redactCommand = defineCommand({
  summary: "Replace names and personal details with placeholders.",
  operands: ["[FILE]"],
  options: {
    map: { value: "MAP.json", required: true, help: "where the hidden values are kept; an existing map is continued" },
    types: { value: "A,B", short: "t", multiple: true, help: "the types to hide (default: every kind of name)" },
    threshold: { value: "X", help: "the lowest score to hide, or TYPE=X,... (default: 0.3)" },
    term: { value: "TEXT", multiple: true, help: "also hide this word or phrase" },
    terms: { value: "FILE", multiple: true, help: "also hide each line of this file" },
    pattern: { value: "REGEX", multiple: true, help: "also hide what this regular expression matches" },
    rules: { value: "A,B", help: `${RULE_NAMES.join(", ")}, or none (default: all)` },
    ...FILE_OPTIONS,
    ...MODEL_OPTIONS,
  },
  examples: [
    "ticket.txt --map map.json > safe.txt",
    '--text "Ask Nora Whitfield." --map map.json --term "Project Heron"',
  ],
  async run([file], values) {
    const { path, output } = checkFiles(file, values, values.terms ?? []);
    const rules = listOption(values.rules)?.map((rule) => choiceOption("rules", rule, [...RULE_NAMES, "none"])!);
    if (rules?.length === 0) throw misuse("--rules is empty. To apply none, give --rules none.");
    const lists = await Promise.all((values.terms ?? []).map((list) => readText(list, values.encoding)));
    const options = {
      types: listOption(values.types),
      threshold: thresholdOption(values.threshold),
      terms: [...(values.term ?? []), ...lists.flatMap((list) => list.split(/[\r\n]/).filter((line) => line.trim()))],
      patterns: values.pattern?.map(toPattern),
      rules: rules?.filter((rule) => rule !== "none"),
    };
    const text =
      values.text ?? (await joinPieces(path, readPieces(path, { encoding: values.encoding, keepBom: true })));

    const ner = await loadModel(values);
    const destination = openOutput(output);
    try {
      let safe = "";
      // The map is saved first: no placeholder leaves that could not be restored.
      await updateMap(values.map, async (map) => {
        const redactor = createRedactor(ner, { ...options, map });
        safe = await redactor.redact(text);
        return redactor.toJSON();
      });
      await destination.finish(safeFor(output, safe));
    } finally {
      ner.dispose();
      await destination.close();
    }
  },
});

export const restoreCommand = defineCommand({
  summary: "Put the values behind placeholders back.",
  operands: ["[FILE]"],
  options: { map: { value: "MAP.json", required: true, help: "the map that redact wrote" }, ...FILE_OPTIONS },
  examples: ["reply.txt --map map.json"],
  async run([file], values) {
    const { path, output } = checkFiles(file, values, []);
    const restorer = createRestorer(await readMap(values.map));
    const destination = openOutput(output);
    try {
      if (values.text !== undefined) return await destination.finish(safeFor(output, restorer.restore(values.text)));
      const pieces = readPieces(path, { encoding: values.encoding, keepBom: true });
      const texts = new ReadableStream<string>({
        async pull(controller) {
          const { done, value } = await pieces.next();
          if (done) controller.close();
          else controller.enqueue(value.text);
        },
      });
      for await (const text of texts.pipeThrough(restorer.restoreStream()))
        await destination.write(safeFor(output, text));
      await destination.finish();
    } finally {
      await destination.close();
    }
  },
});

function checkFiles(
  file: string | undefined,
  values: { text?: string; map: string; output?: string },
  lists: string[],
) {
  if (values.text !== undefined && file !== undefined) throw misuse("Give --text or a file, not both.");
  if (values.text === undefined && file === undefined && process.stdin.isTTY)
    throw misuse("Give a file, --text or a pipe.");
  if (values.map === STDIN) throw misuse("--map must be a file.");
  const path = file ?? STDIN;
  const output = values.output === "-" ? undefined : values.output;
  const inputs = [...(values.text === undefined ? [path] : []), ...lists];
  if (output !== undefined && resolve(output) === resolve(values.map))
    throw misuse("--output and --map must be different files.");
  refuseDocument(path);
  if (output !== undefined) checkWritable(output);
  refuseOverwrite(output, [...inputs, values.map]);
  refuseOverwrite(values.map, inputs);
  return { path, output };
}

function toPattern(source: string): RegExp {
  try {
    // Unicode mode is needed for \p{…}, but refuses harmless escapes such as \-.
    return new RegExp(source, /\\(?:[pP]|u)\{/.test(source) ? "mu" : "m");
  } catch (error) {
    throw misuse(`--pattern: ${messageOf(error)}.`);
  }
}
