import { platform } from "#platform";
import { startEngine } from "../engine.ts";
import { SpanwiseError } from "../errors.ts";
import { datasetOf, type Rename } from "../eval/dataset.ts";
import { evaluate, type Evaluation } from "../eval/evaluate.ts";
import type { Example, Misfit } from "../eval/example.ts";
import { checkOptionsWith } from "../eval/options.ts";
import { LIMITS } from "../limits.ts";
import { modelFiles } from "../model/save.ts";
import type { Model } from "../model/types.ts";
import { openModel } from "../open.ts";
import { askedTypes } from "../pipelines/spans/options.ts";
import { createRecognizer } from "../recognizer/recognizer.ts";
import type { ModelSource } from "../store/types.ts";
import { tune, type TuneOptions } from "./tune.ts";

export type { Example, Label, Misfit } from "../eval/example.ts";
export { parseExamples, type ParseOptions } from "../eval/parse.ts";
export type { TrainProgress } from "./tune.ts";

export interface TrainOptions extends TuneOptions {
  /** The folder to write, which `load` reads. */
  output: string;
  /** The model to start from. The built-in one unless given. */
  model?: ModelSource;
  /** Examples to score the model on, before and after. They do not change it. */
  dev?: readonly Example[];
  rename?: Rename;
  threads?: number;
}

export interface Training {
  /** The names to ask the new model for. Other types score as they did. */
  types: string[];
  /** Labels that were left out, because they cut a word or are too long. */
  misfits: Misfit[];
  dev?: { before: Evaluation; after: Evaluation };
}

/** Tunes the open-type head on labelled examples, over the frozen encoder, and saves the result as a model. */
export async function train(examples: readonly Example[], options: TrainOptions): Promise<Training> {
  checkOptionsWith(options, ["output", "model", "dev", "rename"], ["threads", "onProgress", "signal"]);
  if (typeof options.output !== "string" || options.output === "") {
    throw new SpanwiseError("INVALID_OPTION", "train needs output, the path of a folder to write.");
  }
  const { output, dev, rename, threads, signal, onProgress } = options;
  const data = datasetOf(examples, rename);
  askedTypes(data.types);
  if (examples.reduce((sum, { spans }) => sum + spans.length, 0) > LIMITS.trainingLabels) {
    const limit = LIMITS.trainingLabels.toLocaleString("en");
    throw new SpanwiseError("LIMIT_EXCEEDED", `The examples have over ${limit} labels. Train on a sample of them.`);
  }

  const model = await openModel(options.model, { signal });
  const noHead = new SpanwiseError(
    "UNSUPPORTED_MODEL",
    `${model.name} has no open-type head to tune. Use the built-in model.`,
  );
  if (!model.spans) throw noHead;

  async function check(subject: Model): Promise<Evaluation | undefined> {
    if (dev === undefined) return undefined;
    const ner = await createRecognizer(subject, { threads, signal });
    const report = (progress: { done: number; total: number }) => onProgress?.({ stage: "checking", ...progress });
    return evaluate(ner, dev, { head: "open", rename, signal, onProgress: report }).finally(() => ner.dispose());
  }

  const before = await check(model);
  const { encoder, ...engine } = await startEngine(model, { threads, signal });
  try {
    if (!("encodeName" in encoder)) throw noHead;
    const { head, misfits } = await tune({ ...engine, encoder }, model.spans, data, options);
    const tuned = { ...model, name: `${model.name.replace(/-tuned$/, "")}-tuned`, spans: head };
    const after = await check(tuned);
    await platform.writeFolder(output, modelFiles(tuned));
    return { types: data.types, misfits, ...(before && after && { dev: { before, after } }) };
  } finally {
    engine.dispose();
  }
}
