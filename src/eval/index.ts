export type { Rename } from "./dataset.ts";
export { evaluate, type EvaluateOptions, type Evaluation, type Head } from "./evaluate.ts";
export type { Example, Label, Misfit } from "./example.ts";
export { parseExamples, type ParseOptions } from "./parse.ts";
export type { Counts, Scores } from "./scores.ts";
