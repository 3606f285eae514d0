import { SpanwiseError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";

/** The part of a text that patterns see, as if it were a slice. Its bounds may be moved between matches. */
export class Subject {
  readonly text: string;
  start: number;
  end: number;
  readonly #length: number;
  #steps = 0;

  constructor(text: string, start = 0, end = text.length) {
    this.text = text;
    this.start = start;
    this.end = end;
    this.#length = end - start;
  }

  /** One scan is linear, but custom rules can ask for a whole scan at every character. This ends such a stall. */
  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps <= LIMITS.patternSteps + LIMITS.patternStepsPerCharacter * this.#length) return;
    throw new SpanwiseError(
      "LIMIT_EXCEEDED",
      `The model's patterns take too long on a run of ${this.#length} characters without a space. ` +
        "Break the run up, or leave it out.",
    );
  }
}
