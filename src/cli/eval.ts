import { evaluate, type Evaluation, type Scores } from "../eval/index.ts";
import { defineCommand } from "./command.ts";
import { DATA_OPTIONS, readExamples, renameOption, reportMisfits } from "./labelled.ts";
import { loadModel } from "./model.ts";
import { choiceOption, MODEL_OPTIONS, thresholdOption } from "./options.ts";
import { startProgress } from "./progress.ts";
import { printable } from "./terminal.ts";

export const evalCommand = defineCommand({
  summary: "Score a model on labelled texts",
  operands: ["DATA"],
  options: {
    ...MODEL_OPTIONS,
    head: { value: "fixed|open", help: "the head to score (default: fixed if the labels are the model's own)" },
    threshold: { value: "X", help: "the lowest score to keep, or TYPE=X,... (default: 0.5)" },
    nested: { help: "also keep spans that lie inside others" },
    ...DATA_OPTIONS,
    json: { help: "print the scores as JSON" },
  },
  examples: ["test.jsonl", "test.conll --rename PER=person,LOC=location --json"],
  async run([path], values) {
    const options = {
      head: choiceOption("head", values.head, ["fixed", "open"]),
      threshold: thresholdOption(values.threshold),
      nested: values.nested,
      rename: renameOption(values),
    };
    const examples = await readExamples(path, values);
    const ner = await loadModel(values);
    const line = startProgress("Scoring");
    const onProgress = ({ done, total }: { done: number; total: number }) => line.update(done, total);
    const result = await evaluate(ner, examples, { ...options, onProgress }).finally(() => {
      line.stop();
      ner.dispose();
    });
    reportMisfits(path, result.misfits, "counted as missed");
    process.stdout.write(`${values.json ? JSON.stringify(result) : table(result)}\n`);
  },
});

function table(result: Evaluation): string {
  const cells = (name: string, { precision, recall, f1, expected }: Scores) => [
    printable(name).replace(/\s/g, " "),
    ...[precision, recall, f1].map((value) => value.toFixed(1)),
    String(expected),
  ];
  const rows = [
    ["type", "precision", "recall", "F1", "labels"],
    ...Object.entries(result.perType).map(([type, scores]) => cells(type, scores)),
    cells("all", result),
  ];
  const width = Math.max(...rows.map(([name]) => name.length));
  const lines = rows.map(
    ([name, ...values]) => name.padEnd(width) + values.map((value) => value.padStart(11)).join(""),
  );
  const [low, high] = result.ci.map((value) => value.toFixed(1));
  return `${lines.join("\n")}\n\nF1 ${result.f1.toFixed(1)} (95% interval ${low} to ${high}), with ${result.head} types`;
}
