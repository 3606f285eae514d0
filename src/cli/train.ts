import { train, type TrainProgress } from "../train/index.ts";
import { defineCommand } from "./command.ts";
import { DATA_OPTIONS, readExamples, renameOption, reportMisfits } from "./labelled.ts";
import { MODEL_OPTIONS, numberOption } from "./options.ts";
import { startProgress, type ProgressLine } from "./progress.ts";
import { counted, say } from "./terminal.ts";

const STAGES = { encoding: "Reading the examples", fitting: "Training", checking: "Scoring" };

export const trainCommand = defineCommand({
  summary: "Tune the open-type head on labelled texts",
  operands: ["DATA"],
  options: {
    output: { value: "FOLDER", short: "o", required: true, help: "where to write the tuned model" },
    model: { ...MODEL_OPTIONS.model, help: "the model to start from (default: the built-in model)" },
    dev: { value: "DATA", help: "labelled texts to score on, before and after" },
    ...DATA_OPTIONS,
    threads: MODEL_OPTIONS.threads,
  },
  examples: ["train.jsonl --dev dev.jsonl --output my-model"],
  async run([path], values) {
    const { output, model } = values;
    const options = { output, model, rename: renameOption(values), threads: numberOption("threads", values.threads) };
    const examples = await readExamples(path, values);
    const dev = values.dev === undefined ? undefined : await readExamples(values.dev, values);

    let shown: { stage: string; line: ProgressLine } | undefined;
    function onProgress({ stage, done, total }: TrainProgress): void {
      if (shown?.stage !== stage) shown = { stage, line: startProgress(STAGES[stage]) };
      shown.line.update(done, total);
    }
    const result = await train(examples, { ...options, dev, onProgress }).finally(() => shown?.line.stop());

    reportMisfits(path, result.misfits, "left out of training");
    if (result.dev) {
      reportMisfits(values.dev!, result.dev.after.misfits, "counted as missed");
      say(`F1 on ${values.dev}: ${result.dev.before.f1.toFixed(1)} before, ${result.dev.after.f1.toFixed(1)} after.`);
    }
    say(`Wrote ${output}, from ${counted(examples.length, "example")}. Ask it for: ${result.types.join(", ")}`);
  },
});
