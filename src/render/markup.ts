import { kindOf, SpanwiseError } from "../errors.ts";
import type { Entity } from "../types.ts";

/** An entity to show. Its `text`, if it has one, is checked against the offsets. */
export type Marked = Omit<Entity, "text"> & { text?: string };

export type Part = { text: string } | { open: Marked } | { close: Marked };

/** The text in order, with each entity's opening and closing properly nested. */
export function* markup(text: string, entities: readonly Marked[]): Generator<Part> {
  check(text, entities);
  const open: Marked[] = [];
  let at = 0;

  function* advance(to: number): Generator<Part> {
    for (;;) {
      const closing = open.length > 0 && open.at(-1)!.end <= to ? open.pop() : undefined;
      const stop = closing?.end ?? to;
      if (stop > at) yield { text: text.slice(at, stop) };
      at = stop;
      if (!closing) return;
      yield { close: closing };
    }
  }

  for (const entity of entities.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    yield* advance(entity.start);
    const outer = open.at(-1);
    if (outer && entity.end > outer.end) {
      throw invalid(`The entities at ${rangeOf(outer)} and ${rangeOf(entity)} cross. One may only lie inside another.`);
    }
    open.push(entity);
    yield { open: entity };
  }
  yield* advance(text.length);
}

const invalid = (message: string) => new SpanwiseError("INVALID_INPUT", message);

const rangeOf = ({ start, end }: Marked) => `[${start}, ${end})`;

function check(text: string, entities: readonly Marked[]): void {
  if (typeof text !== "string") throw invalid(`The text must be a string, not ${kindOf(text)}.`);
  if (!Array.isArray(entities)) throw invalid(`The entities must be an array, not ${kindOf(entities)}.`);
  const cutsPair = (at: number) => at > 0 && text.codePointAt(at - 1)! > 0xffff;
  for (const entity of entities as readonly Marked[]) {
    if (typeof entity?.label !== "string") throw invalid("Each entity needs a label, which is a string.");
    const { start, end, score } = entity;
    if (score !== undefined && typeof score !== "number")
      throw invalid(`A score must be a number, not ${kindOf(score)}.`);
    const fits = Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start < end && end <= text.length;
    if (
      !fits ||
      cutsPair(start) ||
      cutsPair(end) ||
      (entity.text !== undefined && entity.text !== text.slice(start, end))
    ) {
      throw invalid(`The entity at ${rangeOf(entity)} does not fit the text. Offsets must be the default, "utf16".`);
    }
  }
}
