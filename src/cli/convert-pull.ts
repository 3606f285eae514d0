import { convert, pull } from "../index.ts";
import { defineCommand } from "./command.ts";
import { loadOptions, MODEL_OPTIONS } from "./options.ts";
import { withByteProgress } from "./progress.ts";
import { counted, say } from "./terminal.ts";

export const convertCommand = defineCommand({
  summary: "Save a spaCy pipeline or an ONNX export as a spanwise model.",
  operands: ["SOURCE", "FOLDER"],
  options: { precision: MODEL_OPTIONS.precision },
  examples: ["hf:spacy/en_core_web_trf trf-fast --precision fast"],
  async run([source, folder], values) {
    const { precision } = loadOptions(values);
    await withByteProgress("Converting", (onProgress) => convert(source, folder, { precision, onProgress }));
    say(`Saved the model in ${folder}. Use it with --model ${folder}`);
  },
});

export const pullCommand = defineCommand({
  summary: "Download a model into the cache, for use offline.",
  operands: ["SOURCE"],
  options: {},
  examples: ["hf:spacy/en_core_web_sm"],
  async run([source]) {
    const { name, files, bytes } = await withByteProgress("Downloading", (onProgress) => pull(source, { onProgress }));
    say(`${name} is ready: ${counted(files, "file")}, ${(bytes / 1e6).toFixed(1)} MB.`);
  },
});
