// Reads the folder of an `entity_ruler` component.
import { invalidModel } from "../errors.ts";
import { createReaders } from "../pipelines/ruler/attributes.ts";
import type { Ruler } from "../pipelines/ruler/types.ts";
import { hashText } from "../store/checksum.ts";
import { createTokenizer } from "../text/tokenizer.ts";
import type { WordRules } from "../text/types.ts";
import { type Files, parseJsonObject, readJsonObject, readText, requiredFile, unsupportedModel } from "./files.ts";
import { readNorms } from "./spacy/norms.ts";
import { functionOf, type Plan } from "./spacy/plan.ts";
import { attributeOf, type PatternContext, wordPatternOf } from "./spacy/token-patterns.ts";

/** Of `URL_MATCH`'s pattern in spaCy 3.8. */
const STANDARD_URL_SHA256 = "7adb1342672774f94ffb32ef3bc6eb2f7a5a803ab8c51920bba19c34fd9cec14";

export async function readRuler(
  files: Files,
  { name, settings, beforeNer }: Plan["rulers"][number],
  language: string,
  words: WordRules,
): Promise<Ruler> {
  // When spaCy loads a ruler, this file overrides config.cfg.
  const configFile = await requiredFile(files, `${name}/cfg`);
  const config = await readJsonObject(configFile);
  const url = words.urlMatch ?? "";
  const context: PatternContext = {
    file: configFile.name,
    language,
    standardUrl: (await hashText(url)) === STANDARD_URL_SHA256 ? url : undefined,
    fuzzyCompare: functionOf(settings.matcher_fuzzy_compare),
  };
  const ruler: Ruler = {
    position: beforeNer ? "before" : "after",
    overwrite: Boolean(config.overwrite),
    patterns: [],
    phrases: [],
    phraseAttribute: attributeOf(String(config.phrase_matcher_attr ?? "ORTH"), context),
  };
  if (ruler.phraseAttribute === "ENT_TYPE") {
    throw unsupportedModel(configFile.name, "phrases that are matched by ENT_TYPE", "Use token patterns.");
  }

  const phrases: { label: string; text: string }[] = [];
  const patternFile = await requiredFile(files, `${name}/patterns.jsonl`);
  for (const [index, line] of (await readText(patternFile)).split("\n").entries()) {
    if (line.trim() === "") continue;
    const file = `${patternFile.name}, line ${index + 1},`;
    const { label, pattern } = parseJsonObject(line, file);
    if (typeof label !== "string" || label === "") throw invalidModel(file, "it has no label");
    if (typeof pattern === "string") phrases.push({ label, text: pattern });
    else if (Array.isArray(pattern)) {
      ruler.patterns.push({ label, words: pattern.map((word) => wordPatternOf(word, { ...context, file })) });
    } else throw invalidModel(file, "its pattern is neither a phrase nor a list of tokens");
  }

  const conditions = ruler.patterns.flatMap((pattern) => pattern.words.flatMap((word) => word.conditions));
  if (ruler.phraseAttribute === "NORM" || conditions.some(({ attribute }) => attribute === "NORM")) {
    ruler.norms = await readNorms(files, language);
  }
  if (phrases.length > 0) {
    const tokenizer = createTokenizer(words);
    const read = createReaders(ruler.norms)(ruler.phraseAttribute);
    const valuesOf = (text: string) =>
      [...tokenizer.blocks(text)].flat().map((word) => read({ word, entity: undefined }));
    ruler.phrases = phrases.map(({ label, text }) => ({ label, values: valuesOf(text) }));
  }
  return ruler;
}
