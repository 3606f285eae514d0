import { type Engine, type EngineOptions, startEngine } from "../engine.ts";
import { disposed, invalidModel, SpanwiseError, throwIfAborted } from "../errors.ts";
import type { Model } from "../model/types.ts";
import { isTurnDue, takeTurn } from "../pipelines/pace.ts";
import { createSpanHead } from "../pipelines/spans/head.ts";
import { createTransitionHead, type TransitionTagger } from "../pipelines/transition/head.ts";
import type { Decoder, Span } from "../pipelines/types.ts";
import { toCodePoints } from "../text/offsets.ts";
import { wordsOf } from "../text/words.ts";
import type { Entity, EntityOptions, Input, OffsetOptions, Recognizer } from "../types.ts";
import { checkInput, checkInputs, checkOptions, checkText, type OptionName } from "./checks.ts";
import { inOrder } from "./in-order.ts";

interface Heads {
  transition?: TransitionTagger;
  spans?: Awaited<ReturnType<typeof createSpanHead>>;
}

const ENTITY_OPTIONS: OptionName[] = ["types", "threshold", "nested", "offsets", "signal"];
/** What `pipe` reads ahead: enough for a few full batches, whether the texts are short or long. */
const READ_AHEAD = { texts: 512, characters: 16_000, fewestTexts: 2 };

export async function createRecognizer(model: Model, options: EngineOptions = {}): Promise<Recognizer> {
  const engine = await startEngine(model, options);
  try {
    const { encoder, compile } = engine;
    const heads: Heads = {};
    if (model.transition) {
      const ignoresBlanks = model.encoder.kind === "transformer" && model.encoder.pieces.kind === "wordpiece";
      heads.transition = await createTransitionHead(model.transition, encoder.width, compile, { ignoresBlanks });
    }
    if (model.spans) {
      if (!("encodeName" in encoder)) throw invalidModel(model.name, "its span head needs a transformer encoder");
      heads.spans = await createSpanHead(model.spans, encoder, compile);
    }
    throwIfAborted(options.signal);
    return recognizerOver(model.name, engine, heads);
  } catch (error) {
    engine.dispose();
    throw error;
  }
}

function offsetsFor(text: string, { offsets }: OffsetOptions): (offset: number) => number {
  return offsets === "codepoints" ? toCodePoints(text) : (offset) => offset;
}

function toEntities(input: Input, spans: Span[], options: OffsetOptions): Entity[] {
  const text = typeof input === "string" ? input : input.join(" ");
  const offset = offsetsFor(text, options);
  return spans.map(({ label, start, end, score }) => ({
    text: text.slice(start, end),
    label,
    start: offset(start),
    end: offset(end),
    ...(score !== undefined && { score }),
  }));
}

function shareOfReadAhead(input: Input): number {
  const characters = typeof input === "string" ? input.length : 5 * (input?.length || 0);
  return Math.min(1 / READ_AHEAD.fewestTexts, Math.max(1 / READ_AHEAD.texts, characters / READ_AHEAD.characters));
}

function recognizerOver(name: string, { tokenizer, encoder, dispose: free }: Engine, heads: Heads): Recognizer {
  let isDisposed = false;
  const dispose = (): void => {
    isDisposed = true;
    free();
  };
  const begin = (options: EntityOptions, allowed = ENTITY_OPTIONS): void => {
    if (isDisposed) throw disposed();
    checkOptions(options, allowed);
    throwIfAborted(options.signal);
  };

  function openTypeHead(): NonNullable<Heads["spans"]> {
    if (heads.spans) return heads.spans;
    throw new SpanwiseError(
      "INVALID_OPTION",
      `${name} knows only its fixed types (${heads.transition?.labels.join(", ")}), so it cannot take "types". ` +
        "Filter its entities by label, or use the built-in model.",
    );
  }

  async function headFor(options: EntityOptions): Promise<{ decoder(): Decoder }> {
    if (options.types !== undefined) return openTypeHead().prepare(options);
    if (!heads.transition) throw new SpanwiseError("INVALID_OPTION", `${name} has no fixed types. Pass "types".`);
    if (options.threshold !== undefined || options.nested) {
      const option = options.nested ? "nested" : "threshold";
      throw new SpanwiseError(
        "INVALID_OPTION",
        `"${option}" needs "types": the fixed types have no scores and never nest.`,
      );
    }
    return heads.transition;
  }

  async function feed(input: Input, reader: Pick<Decoder, "push">, signal?: AbortSignal): Promise<void> {
    for await (const run of encoder.encode(
      typeof input === "string" ? tokenizer.blocks(input) : wordsOf(input),
      signal,
    )) {
      // Checked in a loop, since all the documents of a batch come to this point together.
      while (isTurnDue()) await takeTurn();
      throwIfAborted(signal);
      reader.push(run);
    }
    if (isDisposed) throw disposed();
  }

  async function tag(input: Input, decoder: Decoder, options: EntityOptions): Promise<Entity[]> {
    await feed(input, decoder, options.signal);
    return toEntities(input, decoder.finish(), options);
  }

  return {
    name,
    labels: Object.freeze([...(heads.transition?.labels ?? [])]),
    openTypes: heads.spans !== undefined,

    async entities(input, options = {}) {
      begin(options);
      return tag(checkInput(input), (await headFor(options)).decoder(), options);
    },

    async *pipe(inputs, options = {}) {
      begin(options);
      checkInputs(inputs);
      const head = await headFor(options);
      yield* inOrder(inputs, {
        work: async (input, signal) => tag(checkInput(input), head.decoder(), { ...options, signal }),
        weigh: shareOfReadAhead,
        signal: options.signal,
      });
    },

    async score(source, options) {
      begin(options);
      const input = checkInput(source);
      const recorder = (await openTypeHead().prepare(options)).recorder();
      await feed(input, recorder, options.signal);
      return {
        entities(selection = {}) {
          checkOptions(selection, ["threshold", "nested"]);
          return toEntities(input, recorder.select(selection), options);
        },
      };
    },

    tokenize(text, options = {}) {
      begin(options, ["offsets"]);
      const offset = offsetsFor(checkText(text), options);
      return Array.from(tokenizer.blocks(text), (block) =>
        block.map((word) => ({ text: word.text, start: offset(word.start), end: offset(word.end) })),
      ).flat();
    },

    dispose,
    // Engines without `using` have no such symbol; compilers that emulate it look for this one.
    [(Symbol.dispose ?? Symbol.for("Symbol.dispose")) as typeof Symbol.dispose]: dispose,
  };
}
