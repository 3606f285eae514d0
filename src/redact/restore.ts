import { kindOf, SpanwiseError } from "../errors.ts";
import { checkMap, PLACEHOLDER, PLACEHOLDER_LENGTH, Placeholders, type RedactionMap } from "./map.ts";

export interface RestoreOptions {
  /** Applied to each value as it goes back in: for a reply that is JSON or HTML. */
  escape?: (value: string) => string;
}

export interface Restorer {
  /** Puts the values back. A placeholder that the map lacks stays as it is. */
  restore(text: string, options?: RestoreOptions): string;
  /** The same for a stream of text. It holds back only what may be the start of a placeholder. */
  restoreStream(options?: RestoreOptions): TransformStream<string, string>;
}

/** Restores from a saved map, without a model. */
export function createRestorer(map: RedactionMap): Restorer {
  return restorerOf(new Placeholders(checkMap(map).placeholders));
}

export function restorerOf(placeholders: Placeholders): Restorer {
  function restore(text: string, { escape }: RestoreOptions = {}): string {
    // One pass, so that a value is never searched for placeholders in its turn.
    return checkText(text).replace(PLACEHOLDER, (placeholder) => {
      const value = placeholders.lookUp(placeholder);
      return value === undefined ? placeholder : escape ? escape(value) : value;
    });
  }

  function restoreStream(options?: RestoreOptions): TransformStream<string, string> {
    let held = "";
    return new TransformStream({
      transform(chunk, controller) {
        const text = held + checkText(chunk);
        held = /\[[A-Z0-9_]*$/.exec(text.slice(-PLACEHOLDER_LENGTH))?.[0] ?? "";
        if (text.length > held.length) controller.enqueue(restore(text.slice(0, text.length - held.length), options));
      },
      flush(controller) {
        if (held !== "") controller.enqueue(held);
      },
    });
  }

  return { restore, restoreStream };
}

export function checkText(text: unknown): string {
  if (typeof text === "string") return text;
  const advice = ArrayBuffer.isView(text) ? " Decode bytes first, as with a TextDecoderStream." : "";
  throw new SpanwiseError("INVALID_INPUT", `The text must be a string, not ${kindOf(text)}.${advice}`);
}
