// How many labelled names and numbers a default redactor hides whole, and how many other words go with them.
// Usage: npx tsx bench/redaction.ts [--model SOURCE] [--threshold X] [--dev]
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { load } from "../src/index.ts";
import { createRedactor, type Redactor } from "../src/redact/index.ts";
import { PLACEHOLDER } from "../src/redact/map.ts";

interface Example {
  tokens: string[];
  spans: [start: number, end: number, type: string][];
}

interface DataSet {
  file: string;
  /** Each row of the report, with the labels that count towards it. */
  kinds: Record<string, string[]>;
  /** Takes every nth sentence. */
  step?: number;
  /** The built-in model was trained on this set, so only the rules are tried on it. */
  rulesOnly?: boolean;
}

const { values } = parseArgs({
  options: { model: { type: "string" }, threshold: { type: "string" }, dev: { type: "boolean" } },
});

const EWT = { people: ["person"], organizations: ["organization"], places: ["location"] };
const SETS: DataSet[] = values.dev
  ? [{ file: "eval/uner-ewt-dev", kinds: EWT }]
  : [
      { file: "eval/uner-ewt-test", kinds: EWT },
      {
        file: "eval/fewnerd-heldout",
        step: 5,
        kinds: {
          people: ["other person", "athlete", "actor", "scholar"],
          organizations: ["government agency", "political party", "religious organization", "band or performing group"],
          places: ["other location", "body of water", "park", "other building", "hospital", "theater", "library"],
        },
      },
      {
        file: "train/presidio-pii",
        rulesOnly: true,
        kinds: {
          "e-mail addresses": ["email address"],
          "phone numbers": ["phone number"],
          URLs: ["domain name"],
          "IP addresses": ["ip address"],
          "card numbers": ["credit card number"],
          IBANs: ["iban"],
          "social security numbers": ["social security number"],
        },
      },
    ];

function readExamples({ file, step = 1 }: DataSet): Example[] {
  const lines = gunzipSync(readFileSync(new URL(`../../shared/data/${file}.jsonl.gz`, import.meta.url))).toString();
  return lines
    .trimEnd()
    .split("\n")
    .flatMap((line, index) => (index % step === 0 ? [JSON.parse(line)] : []));
}

/** The sets are split into words, so their text is put together again with the usual spacing. */
function joinWords(tokens: string[]): { text: string; starts: number[] } {
  let text = "";
  const starts = tokens.map((token, index) => {
    const attached =
      index === 0 || /^(?:[,.;:!?)%-]|['’]\w{1,2}|n['’]t)$/.test(token) || /^[($+-]$/.test(tokens[index - 1]);
    text += (attached ? "" : " ") + token;
    return text.length - token.length;
  });
  return { text, starts };
}

/** The text with a NUL for each hidden unit. */
async function blankOut(redactor: Redactor, text: string): Promise<string> {
  return (await redactor.redact(text)).replace(PLACEHOLDER, (placeholder) =>
    "\0".repeat(redactor.restore(placeholder).length),
  );
}

const percent = (part: number, whole: number) => `${((100 * part) / whole).toFixed(1)}%`;
const hasWord = (text: string) => /[\p{L}\p{N}]/u.test(text);

const ner = await load(values.model);
const threshold = values.threshold === undefined ? undefined : Number(values.threshold);
console.log("| set | kind | labelled | hidden whole | unlabelled words hidden |\n|---|---|--:|--:|--:|");
for (const set of SETS) {
  const tallies = Object.entries(set.kinds).map(([kind, labels]) => ({ kind, labels, labelled: 0, hidden: 0 }));
  const others = { words: 0, hidden: 0 };
  for (const { tokens, spans } of readExamples(set)) {
    const { text, starts } = joinWords(tokens);
    // A redactor for each sentence: no name is known from an earlier one.
    const blanked = await blankOut(set.rulesOnly ? createRedactor(null) : createRedactor(ner, { threshold }), text);
    const shows = tokens.map((token, index) => hasWord(blanked.slice(starts[index], starts[index] + token.length)));
    for (const [start, end, label] of spans) {
      const tally = tallies.find(({ labels }) => labels.includes(label));
      if (!tally) continue;
      tally.labelled++;
      tally.hidden += Number(!shows.slice(start, end).includes(true));
    }
    for (const [index, token] of tokens.entries()) {
      if (!hasWord(token) || spans.some(([start, end]) => start <= index && index < end)) continue;
      others.words++;
      others.hidden += Number(!shows[index]);
    }
  }
  for (const [index, { kind, labelled, hidden }] of tallies.entries()) {
    const [name, overHidden] = index === 0 ? [set.file.split("/")[1], percent(others.hidden, others.words)] : ["", ""];
    console.log(`| ${name} | ${kind} | ${labelled} | ${percent(hidden, labelled)} | ${overHidden} |`);
  }
}
