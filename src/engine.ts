import { openBackend } from "./backend/index.ts";
import type { Model } from "./model/types.ts";
import { createTransformerEncoder } from "./pipelines/transformer/encoder.ts";
import type { Compile, Encoder, NameEncoder } from "./pipelines/types.ts";
import { compile, type CompileOptions } from "./runtime/compile.ts";
import { quantize } from "./runtime/quantize.ts";
import type { Precision, Program } from "./runtime/types.ts";
import { createTokenizer } from "./text/tokenizer.ts";
import type { Tokenizer } from "./text/types.ts";
import type { LoadOptions } from "./types.ts";

export type EngineOptions = LoadOptions & CompileOptions;

/** What every head needs: words, their vectors, and a way to compile its own graphs. */
export interface Engine {
  tokenizer: Tokenizer;
  encoder: Encoder | (Encoder & NameEncoder);
  compile: Compile;
  /** Frees every program that `compile` made. */
  dispose(): void;
}

/** The heads keep their floats: they are a tiny part of the work, and it is their scores that decide. */
export function atPrecision(model: Model, precision: Precision | undefined): Model {
  return precision === "fast"
    ? { ...model, encoder: { ...model.encoder, graph: quantize(model.encoder.graph) } }
    : model;
}

/** Apart from `startEngine`, so that these closures do not keep the model's files alive. */
async function openPrograms(options: EngineOptions): Promise<Pick<Engine, "compile" | "dispose">> {
  const backend = await openBackend(options.threads);
  const programs: Program[] = [];
  return {
    async compile(graph) {
      const program = await compile(graph, backend, options);
      programs.push(program);
      return program;
    },
    dispose() {
      for (const program of programs.splice(0)) program.dispose();
      backend.dispose();
    },
  };
}

export async function startEngine(model: Model, options: EngineOptions = {}): Promise<Engine> {
  const programs = await openPrograms(options);
  try {
    const tokenizer = createTokenizer(model.words);
    const source = atPrecision(model, options.precision).encoder;
    const encoder =
      source.kind === "cnn"
        ? await (await import("./pipelines/cnn/encoder.ts")).createCnnEncoder(source, programs.compile)
        : await createTransformerEncoder(source, programs.compile);
    return { tokenizer, encoder, ...programs };
  } catch (error) {
    programs.dispose();
    throw error;
  }
}
