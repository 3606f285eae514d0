import { invalidModel } from "../../errors.ts";
import type { WordRules } from "../../text/types.ts";
import { isRecord } from "../files.ts";

type Table = Map<unknown, unknown> | Record<string, unknown>;

/** Each setting's name in spaCy's `tokenizer` file, then the names that exports of it use. */
const NAMES = {
  prefix: ["prefix_search", "prefix", "prefixes", "prefix_pattern", "prefix_regex", "prefix_re"],
  suffix: ["suffix_search", "suffix", "suffixes", "suffix_pattern", "suffix_regex", "suffix_re"],
  infix: ["infix_finditer", "infix", "infixes", "infix_pattern", "infix_regex", "infix_re"],
  tokenMatch: ["token_match", "token_match_pattern", "token_pattern", "token_match_regex"],
  urlMatch: ["url_match", "url_match_pattern", "url", "url_pattern", "url_regex", "url_match_regex", "url_re"],
  exceptions: ["exceptions", "rules", "special_cases", "specials", "tokenizer_exceptions"],
  text: ["65", "orth", "text"],
  norm: ["67", "norm"],
};

function isTable(value: unknown): value is Table {
  return value instanceof Map || isRecord(value);
}

function entriesOf(table: Table): [unknown, unknown][] {
  return table instanceof Map ? [...table] : Object.entries(table);
}

/** The value under the first of `names` that the table has, whatever its case, and with or without underscores. */
export function lookUp(table: unknown, names: readonly string[]): unknown {
  if (!isTable(table)) return undefined;
  const plain = (key: unknown) => (typeof key === "object" ? "" : String(key).toLowerCase().replaceAll("_", ""));
  const values = new Map(entriesOf(table).map(([key, value]) => [plain(key), value]));
  return names.map((name) => values.get(plain(name))).find((value) => value !== undefined);
}

/** Reads spaCy's tokenizer settings, from its own file or from an export of it as JSON. */
export function wordRules(settings: unknown, file: string): WordRules {
  function setting(name: keyof typeof NAMES): unknown {
    const value = lookUp(settings, NAMES[name]);
    return value === undefined ? lookUp(lookUp(settings, ["patterns", "regexes"]), NAMES[name]) : value;
  }

  const lacks = (name: keyof typeof NAMES) =>
    invalidModel(
      file,
      `it has no tokenizer setting "${NAMES[name][0]}", nor one of ${NAMES[name].slice(1).join(", ")}`,
    );

  /** A list holds the alternatives that spaCy's `compile_prefix_regex` and its siblings join. */
  function pattern(name: keyof typeof NAMES, anchor = (piece: string) => piece): string | null {
    const value = setting(name);
    // Only token_match is null in most languages, so only its absence means nothing.
    if (value === null || value === "" || (value === undefined && name === "tokenMatch")) return null;
    if (typeof value === "string") return value;
    if (!Array.isArray(value) || value.some((piece) => typeof piece !== "string")) throw lacks(name);
    const pieces: string[] = value.filter((piece) => piece.trim() !== "");
    return pieces.map(anchor).join("|") || null;
  }

  function exception([key, parts]: [unknown, unknown]): [string, WordRules["exceptions"][string]] {
    const malformed = () => invalidModel(file, "a tokenizer exception does not spell out its own text");
    if (typeof key !== "string" || !Array.isArray(parts)) throw malformed();
    const words = parts.map((part) => {
      const text = typeof part === "string" ? part : lookUp(part, NAMES.text);
      const norm = lookUp(part, NAMES.norm);
      if (typeof text !== "string" || text === "") throw malformed();
      return typeof norm === "string" && norm !== "" ? { text, norm } : { text };
    });
    if (words.map(({ text }) => text).join("") !== key) throw malformed();
    return [key, words];
  }

  const exceptions = setting("exceptions");
  if (exceptions !== null && !isTable(exceptions)) throw lacks("exceptions");
  return {
    prefix: pattern("prefix", (piece) => `^${piece}`),
    suffix: pattern("suffix", (piece) => `${piece}$`),
    infix: pattern("infix"),
    tokenMatch: pattern("tokenMatch"),
    urlMatch: pattern("urlMatch"),
    fasterHeuristics: lookUp(settings, ["faster_heuristics"]) !== false,
    exceptions: Object.fromEntries(entriesOf(exceptions ?? {}).map(exception)),
  };
}
