import { invalidModel } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { typeOfAttribute } from "./attributes.ts";
import { Matcher } from "./matcher.ts";
import { RulerStage } from "./stage.ts";
import type { Condition, Ruler, Stage, Tagged, WordPattern } from "./types.ts";

export interface CompiledRuler {
  position: Ruler["position"];
  labels: string[];
  stage<Item extends Tagged>(next: Stage<Item>): Stage<Item>;
}

export function compileRulers(rulers: readonly Ruler[]): CompiledRuler[] {
  if (!isListOf(rulers, isSound)) throw invalidModel("The model's entity rulers", "a pattern or setting is malformed");
  return rulers.map(compile);
}

function compile(ruler: Ruler): CompiledRuler {
  const { position, overwrite } = ruler;
  const matcher = new Matcher(ruler);
  return { position, labels: [...new Set(matcher.labels)], stage: (next) => new RulerStage(matcher, overwrite, next) };
}

function isListOf<Item>(list: readonly Item[] | undefined, test: (item: Item) => boolean): boolean {
  return Array.isArray(list) && list.every((item) => item !== null && item !== undefined && test(item));
}

function isSound({ position, overwrite, patterns, phrases, phraseAttribute, norms }: Ruler): boolean {
  const hasNorms = typeof norms?.ids === "string" && isListOf(norms.norms, (norm) => typeof norm === "string");
  const isReadable = (name: string) => typeOfAttribute(name) !== undefined && (name !== "NORM" || hasNorms);
  const fit = (values: Condition["values"], name: string) =>
    isListOf(values, (value) => typeof value === typeOfAttribute(name));
  const isCondition = ({ attribute, test, values, negated, edits = 0 }: Condition) =>
    isReadable(attribute) &&
    ["equal", "less", "greater", "regex", "fuzzy"].includes(test) &&
    fit(values, attribute) &&
    typeof negated === "boolean" &&
    isCount(edits);
  const isWord = ({ conditions, negated, min, max }: WordPattern) =>
    isListOf(conditions, isCondition) && typeof negated === "boolean" && isCount(min) && (max === null || isCount(max));
  return (
    (position === "before" || position === "after") &&
    typeof overwrite === "boolean" &&
    (norms === undefined || hasNorms) &&
    isReadable(phraseAttribute) &&
    isListOf(patterns, ({ label, words }) => typeof label === "string" && isListOf(words, isWord)) &&
    isListOf(phrases, ({ label, values }) => typeof label === "string" && fit(values, phraseAttribute))
  );
}

function isCount(count: number): boolean {
  return Number.isInteger(count) && count >= 0 && count <= LIMITS.rulerRepeats;
}
