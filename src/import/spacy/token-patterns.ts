// Translates the token patterns of spaCy's Matcher, and refuses by name those that need more than the tokenizer.
import { invalidModel, SpanwiseError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { typeOfAttribute } from "../../pipelines/ruler/attributes.ts";
import type { Condition, Value, WordPattern } from "../../pipelines/ruler/types.ts";
import { isRecord, unsupportedModel } from "../files.ts";

export interface PatternContext {
  /** The place that messages show. */
  file: string;
  language: string;
  /** spaCy's own URL pattern, if the model's tokenizer has that one. */
  standardUrl: string | undefined;
  /** The function that FUZZY is set to use. */
  fuzzyCompare: string | undefined;
}

type Test = Omit<Condition, "attribute">;

const SEE_DOCS = "docs/entity-ruler.md lists what is supported.";

/** In spaCy 3.8, these languages have an IS_CURRENCY of their own. */
const OWN_CURRENCY = ["id", "ms", "sl"];
/** These have no LIKE_NUM of their own. */
const PLAIN_NUMBERS = "af bn de et fo ga gd gu hr hu is it ja kn lij lv mr nb nn sq xx".split(" ");

// From spacy/lang/lex_attrs.py: see NOTICE.
const EMAIL = String.raw`\A[a-zA-Z0-9_.+-]+@[a-zA-Z0-9-]+\.[a-zA-Z0-9.-]`;
const DOMAINS =
  "com|org|edu|gov|net|mil|aero|asia|biz|cat|coop|info|int|jobs|mobi|museum|name|pro|tel|travel|xyz|icu|xxx|" +
  "a[cdefgilmnoqrstuwxz]|b[abdefghijmnorstvwyz]|c[acdfghiklmnorsuvxyz]|d[dejkmoz]|e[ceghrstu]|f[ijkmor]|" +
  "g[abdefghilmnpqrstuwy]|h[kmnrtu]|i[delmnoqrst]|j[emop]|k[eghimnprwyz]|l[abcikrstuvy]|m[acdeghklmnopqrstuvwxyz]|" +
  "n[acefgilopruz]|om|p[aefghklmnrstwy]|qa|r[eosuw]|s[abcdeghijklmnorstuvyz]|t[cdfghjklmnoprtvwz]|u[agksyz]|" +
  "v[aceginu]|w[fs]|y[et]|z[amw]";

/** spaCy's `like_url` as one expression. */
const likeUrl = (standardUrl: string) =>
  String.raw`(?s)\A(?:https?://|www\..|(?!\.|.*\.\Z|.*@)(?=.*\.)` +
  String.raw`(?:.*\.(?:[^.:]*/|${DOMAINS})(?::[^.]*)?\Z|${standardUrl.replace("(?u)", "")}))`;

/** Our name for an attribute. */
export function attributeOf(given: string, { file, language }: PatternContext): string {
  const name = given.toUpperCase();
  if (name === "TEXT") return "ORTH";
  if (name === "LIKE_NUM" && language === "en") return "LIKE_NUM_EN";
  if (
    (name === "LIKE_NUM" && !PLAIN_NUMBERS.includes(language)) ||
    (name === "IS_CURRENCY" && OWN_CURRENCY.includes(language))
  ) {
    throw unsupportedModel(file, `the pattern attribute ${name} of the language "${language}"`, SEE_DOCS);
  }
  if (typeOfAttribute(name)) return name;
  throw unsupportedModel(file, name === "_" ? "a custom attribute (_)" : `the pattern attribute ${name}`, SEE_DOCS);
}

export function wordPatternOf(token: unknown, context: PatternContext): WordPattern {
  if (!isRecord(token)) throw invalidModel(context.file, "a token of its pattern is not an object");
  const entries = Object.entries(token);
  const isOperator = ([key]: [string, unknown]) => key.toUpperCase() === "OP";
  const operator = entries.findLast(isOperator)?.[1] ?? "1";
  return {
    conditions: entries
      .filter((entry) => !isOperator(entry))
      .flatMap(([key, value]) => conditionsOf(key, value, context)),
    negated: operator === "!",
    ...countsOf(String(operator), context.file),
  };
}

function countsOf(operator: string, file: string): Pick<WordPattern, "min" | "max"> {
  if (operator === "1" || operator === "!") return { min: 1, max: 1 };
  if (operator === "?") return { min: 0, max: 1 };
  if (operator === "*" || operator === "+") return { min: operator === "+" ? 1 : 0, max: null };
  const counts = /^\{(?=,?\d)(\d*)(?:,(\d*))?\}$/.exec(operator);
  if (!counts) throw invalidModel(file, `${JSON.stringify(operator)} is not an operator`);
  const [, min, max = min] = counts;
  if (Math.max(Number(min), Number(max)) > LIMITS.rulerRepeats) {
    throw new SpanwiseError(
      "LIMIT_EXCEEDED",
      `${file} repeats a token more than ${LIMITS.rulerRepeats} times. Use "+".`,
    );
  }
  return { min: Number(min), max: max === "" ? null : Number(max) };
}

function conditionsOf(key: string, wanted: unknown, context: PatternContext): Condition[] {
  const name = key.toUpperCase();
  if ((name === "LIKE_EMAIL" || name === "LIKE_URL") && !isRecord(wanted)) {
    const source = name === "LIKE_EMAIL" ? EMAIL : context.standardUrl && likeUrl(context.standardUrl);
    if (!source) throw unsupportedModel(context.file, "LIKE_URL with a custom url_match", "Use REGEX.");
    const [flag] = valuesOf([wanted], "number", name, context);
    return [{ attribute: "ORTH", test: "regex", values: [source], negated: flag === 0 }];
  }
  const attribute = attributeOf(key, context);
  const type = typeOfAttribute(attribute)!;
  const test = (test: Test["test"], values: unknown, negated = false): Test => ({
    test,
    values: valuesOf(values, type, name, context),
    negated,
  });

  /** REGEX and FUZZY take one string, or IN and NOT_IN lists of them. */
  function anyOf(kind: "regex" | "fuzzy", operand: unknown): Test[] {
    if (!isRecord(operand)) return [test(kind, [operand])];
    return Object.entries(operand).map(([inner, values]) => {
      if (!/^(?:NOT_)?IN$/i.test(inner)) throw unsupportedModel(context.file, `${inner} inside a predicate`, SEE_DOCS);
      return test(kind, values, inner.toUpperCase() === "NOT_IN");
    });
  }

  function testsOf(predicate: string, operand: unknown): Test[] {
    if (["IN", "IS_SUBSET", "INTERSECTS"].includes(predicate)) return [test("equal", operand)];
    if (predicate === "NOT_IN") return [test("equal", operand, true)];
    if (predicate === "IS_SUPERSET") return test("equal", operand).values.map((value) => test("equal", [value]));
    if (type === "number") {
      if (predicate === "==" || predicate === "!=") return [test("equal", [operand], predicate === "!=")];
      if (predicate === "<" || predicate === ">=") return [test("less", [operand], predicate === ">=")];
      if (predicate === ">" || predicate === "<=") return [test("greater", [operand], predicate === "<=")];
    } else if (predicate === "REGEX") return anyOf("regex", operand);
    else if (/^FUZZY[1-9]?$/.test(predicate)) {
      if (context.fuzzyCompare !== undefined && context.fuzzyCompare !== "spacy.levenshtein_compare.v1") {
        throw unsupportedModel(context.file, `FUZZY with the function "${context.fuzzyCompare}"`, SEE_DOCS);
      }
      const edits = Number(predicate.slice("FUZZY".length));
      return anyOf("fuzzy", operand).map((fuzzy) => (edits > 0 ? { ...fuzzy, edits } : fuzzy));
    }
    throw unsupportedModel(context.file, `the predicate ${predicate} on ${name}`, SEE_DOCS);
  }

  const tests = isRecord(wanted)
    ? Object.entries(wanted).flatMap(([predicate, operand]) => testsOf(predicate.toUpperCase(), operand))
    : [test("equal", [wanted])];
  return tests.map((each) => ({ attribute, ...each }));
}

function valuesOf(list: unknown, type: "string" | "number", name: string, { file }: PatternContext): Value[] {
  if (!Array.isArray(list)) throw invalidModel(file, `a set of values for ${name} is not a list`);
  return list.map((given) => {
    const value = typeof given === "boolean" ? Number(given) : given;
    if (typeof value === type) return value;
    throw unsupportedModel(file, `the value ${JSON.stringify(given)} for ${name}`, `Give it a ${type}.`);
  });
}
