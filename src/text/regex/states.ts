// Thompson's construction: an expression becomes a graph of states, to be read forwards or backwards.
import { SpanwiseError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import type { CharSet } from "./charset.ts";
import type { Subject } from "./subject.ts";
import type { Anchor, Expression } from "./syntax.ts";

export type Condition = (subject: Subject, at: number) => boolean;
export type Look = Extract<Expression, { kind: "look" }>;

/** A state reads a character of `set`, or checks `condition`, or only branches. One with no way out accepts. */
export interface State {
  id: number;
  set: CharSet | undefined;
  condition: Condition | undefined;
  /** The preferred way first. */
  next: State[];
}

export interface StateGraph {
  entry: State;
  size: number;
  sets: Set<CharSet>;
}

const ANCHORS: Record<Anchor, Condition> = {
  start: ({ start }, at) => at === start,
  end: ({ end }, at) => at === end,
  lastLineEnd: ({ text, end }, at) => at === end || (at === end - 1 && text[at] === "\n"),
};

export function buildStates(
  whole: Expression,
  backwards: boolean,
  name: string,
  conditionOf: (look: Look) => Condition,
): StateGraph {
  const sets = new Set<CharSet>();
  let size = 0;

  function state(next: State[], set?: CharSet, condition?: Condition): State {
    if (size === LIMITS.patternStates) {
      throw new SpanwiseError("LIMIT_EXCEEDED", `${name} has over ${size} parts, once its repeats are written out.`);
    }
    if (set) sets.add(set);
    return { id: size++, set, condition, next };
  }

  function build(expression: Expression, next: State): State {
    switch (expression.kind) {
      case "char":
        return state([next], expression.set);
      case "anchor":
        return state([next], undefined, ANCHORS[expression.anchor]);
      case "look":
        return state([next], undefined, conditionOf(expression));
      case "choice":
        return state(expression.items.map((item) => build(item, next)));
      case "sequence":
        if (expression.items.length === 0) return state([next]);
        return expression.items[backwards ? "reduce" : "reduceRight"]((rest: State, item) => build(item, rest), next);
      case "repeat": {
        const { body, min, max, greedy } = expression;
        const optional = (more: State) => (greedy ? [more, next] : [next, more]);
        let entry = state([next]);
        if (max === Infinity) entry.next = optional(build(body, entry));
        else for (let count = min; count < max; count++) entry = state(optional(build(body, entry)));
        for (let count = 0; count < min; count++) entry = build(body, entry);
        return entry;
      }
    }
  }

  const entry = build(whole, state([]));
  return { entry, size, sets };
}
