import { compileTest } from "../../text/regex/pattern.ts";
import { Subject } from "../../text/regex/subject.ts";
import { countCodePoints } from "../../text/unicode.ts";
import type { Reader } from "./attributes.ts";
import type { Condition, Tagged, Value, WordPattern } from "./types.ts";

export type WordTest = (item: Tagged) => boolean;

export function compileWordTest({ conditions, negated }: WordPattern, readerOf: (name: string) => Reader): WordTest {
  const tests = conditions.map((condition): WordTest => {
    const read = readerOf(condition.attribute);
    const passes = compileValueTest(condition);
    return (item) => passes(read(item)) !== condition.negated;
  });
  return (item) => tests.every((test) => test(item)) !== negated;
}

function compileValueTest({ test, values, edits }: Condition): (value: Value) => boolean {
  switch (test) {
    case "equal": {
      const set = new Set(values);
      return (value) => set.has(value);
    }
    case "less":
      return (value) => values.some((bound) => value < bound);
    case "greater":
      return (value) => values.some((bound) => value > bound);
    case "regex": {
      const searches = values.map((source) => {
        const name = `The entity ruler's REGEX ${JSON.stringify(String(source).slice(0, 80))}`;
        return compileTest(String(source), name, "anywhere");
      });
      return (value) => searches.some((search) => search(new Subject(String(value))));
    }
    case "fuzzy": {
      const targets = values.map((value) => Array.from(String(value)));
      return (value) => targets.some((target) => isNear(String(value), target, edits ?? usualEdits(target.length)));
    }
  }
}

/** Three tenths of the length, with halves rounded to even as Python does, and at least two. */
function usualEdits(length: number): number {
  const share = 0.3 * length;
  return Math.max(2, share % 2 === 0.5 ? Math.floor(share) : Math.round(share));
}

/** Whether the Levenshtein distance is at most `edits`. */
function isNear(text: string, target: readonly string[], edits: number): boolean {
  if (Math.abs(countCodePoints(text) - target.length) > edits) return false;
  let distances = Array.from({ length: target.length + 1 }, (_, length) => length);
  for (const char of text) {
    const next = [distances[0] + 1];
    target.forEach((wanted, at) => {
      next.push(Math.min(distances[at] + (char === wanted ? 0 : 1), distances[at + 1] + 1, next[at] + 1));
    });
    distances = next;
  }
  return distances[target.length] <= edits;
}
