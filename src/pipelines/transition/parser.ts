import type { Stage, Tagged } from "../ruler/types.ts";
import type { Span } from "../types.ts";
import { type Actions, bestOf } from "./actions.ts";
import type { FeatureRow, Scorer } from "./scorer.ts";

export interface ParserWord extends Tagged, FeatureRow {
  /** Its place in the document. */
  index: number;
}

export interface Step {
  /** The word in each slot, by its place in the document, or -1. */
  context: number[];
  scores: Float32Array;
  action: number;
}

/**
 * spaCy's BILUO state machine, over one document. It runs one word behind its input, because the valid actions
 * depend on what follows. Where a ruler has already set an entity spaCy leaves one valid action for each word, so
 * those words pass through unscored.
 */
export class Parser implements Stage<ParserWord> {
  readonly #actions: Actions;
  readonly #scorer: Scorer;
  readonly #next: Stage<ParserWord>;
  readonly #onStep: ((step: Step) => void) | undefined;
  #waiting: ParserWord | undefined;
  #open: Span | undefined;
  /** Slot 0 is the word in hand. The rest are words of the open entity: its first and latest, or its first five. */
  readonly #context: ParserWord[] = [];

  constructor(actions: Actions, scorer: Scorer, next: Stage<ParserWord>, onStep?: (step: Step) => void) {
    this.#actions = actions;
    this.#scorer = scorer;
    this.#next = next;
    this.#onStep = onStep;
  }

  push(item: ParserWord): void {
    const isPreset = item.entity !== undefined;
    if (this.#waiting) this.#decide(this.#waiting, isPreset);
    this.#waiting = isPreset ? undefined : item;
    if (isPreset) this.#next.push(item);
  }

  end(): void {
    if (this.#waiting) this.#decide(this.#waiting, true);
    this.#waiting = undefined;
    this.#next.end();
  }

  #decide(item: ParserWord, isLast: boolean): void {
    const { slots } = this.#scorer;
    const { word } = item;
    const context = this.#context;
    context[0] = item;
    const scores = this.#scorer.score(context);
    const { move, label, index } = bestOf(this.#actions.valid(this.#open?.label, word.isSpace, isLast), scores);
    this.#onStep?.({
      context: Array.from({ length: slots }, (_, slot) => context[slot]?.index ?? -1),
      scores: scores.slice(),
      action: index,
    });

    if (move !== "O") {
      item.entity = this.#open ??= { start: word.start, end: word.end, label };
      item.entity.end = word.end;
    }
    if (move === "L" || move === "U") {
      this.#open = undefined;
      context.length = 1;
    } else if (move !== "O") {
      if (context.length < slots) context.push(item);
      if (slots === 3) context[2] = item;
    }
    this.#next.push(item);
  }
}
