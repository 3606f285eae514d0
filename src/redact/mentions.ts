import type { Finding } from "./findings.ts";
import { isEverydayWord } from "./names.ts";

interface Word {
  start: number;
  end: number;
  /** Without letter case, accents or invisible characters. */
  key: string;
}

interface Known {
  value: string;
  label: string;
  /** What it has before its first word and after its last, such as the "+" of a phone number. */
  lead: string;
  trail: string;
  words: number;
  /** How many characters between its words are not spaces. */
  signs: number;
  /** Whether only this very spelling counts, and capitals. */
  exact: boolean;
}

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const CAPITAL = String.raw`(?:[\p{Lu}\p{Lt}]\p{M}{0,32})`;
const SMALL = String.raw`(?:(?!${UNSPACED})[\p{Ll}\p{Lm}\p{Lo}]\p{M}{0,32})`;
/** A word also ends at a change of case or to digits, as in "OliverGrant84". Without spaces, each sign is a word. */
const WORD = new RegExp(
  String.raw`${UNSPACED}\p{M}{0,32}|${CAPITAL}{1,999}(?!${SMALL})|${CAPITAL}?${SMALL}{1,999}|\p{N}{1,999}`,
  "gu",
);

const fold = (word: string) => word.normalize("NFKD").replace(/\p{M}/gu, "").toUpperCase();

function* wordsOf(text: string): Generator<Word> {
  for (const { 0: word, index } of text.matchAll(WORD))
    yield { start: index, end: index + word.length, key: fold(word) };
}

const countSigns = (text: string) => text.replace(/[\s\p{L}\p{N}\p{M}\p{Cf}]/gu, "").length;

/** 22 bits keep the set of prefixes small, and a collision only costs one more look-up. */
const extend = (hash: number, unit: number) => (Math.imul(hash, 0x9e3b) + unit + 1) & 0x3fffff;

/** Finds known values in a text, however they are cased, accented, spaced or joined, in time linear in the text. */
export class Mentions {
  readonly #byKey = new Map<string, Known[]>();
  readonly #prefixes = new Set<number>();
  /** Values of signs alone, which have no word to look up. */
  readonly #wordless = new Map<string, string>();
  #longestKey = 0;

  /** Unless `anyCase`, a name that is also an everyday word, such as Will or US, is not looked for in lower case. */
  add(value: string, label: string, anyCase = false): void {
    if (value.trim() === "") return;
    const words = [...wordsOf(value)];
    if (words.length === 0) {
      if (!this.#wordless.has(value)) this.#wordless.set(value, label);
      return;
    }
    const key = words.map((word) => word.key).join("");
    const [start, end] = [words[0].start, words.at(-1)!.end];
    const exact = !anyCase && (key.length < 2 || isEverydayWord(key));
    const known = this.#byKey.get(key) ?? [];
    if (known.some((other) => other.value === value)) return;
    const signs = countSigns(value.slice(start, end));
    known.push({
      value,
      label,
      lead: value.slice(0, start),
      trail: value.slice(end),
      words: words.length,
      signs,
      exact,
    });
    this.#byKey.set(key, known);
    for (let at = 0, hash = 0; at < key.length; at++) this.#prefixes.add((hash = extend(hash, key.charCodeAt(at))));
    this.#longestKey = Math.max(this.#longestKey, key.length);
  }

  *find(text: string): Generator<Finding> {
    for (const [value, label] of this.#wordless) {
      for (let at = -1; (at = text.indexOf(value, at + 1)) >= 0;) yield { start: at, end: at + value.length, label };
    }
    if (this.#byKey.size === 0) return;
    // The runs of words that end at the last word and may still grow into a known value.
    let runs: { start: number; key: string; hash: number; spaces: number; signs: number }[] = [];
    let previousEnd = 0;
    for (const word of wordsOf(text)) {
      const gap = runs.length > 0 ? text.slice(previousEnd, word.start) : "";
      const [spaces, signs] = gap === "" ? [0, 0] : [+/\s/.test(gap), countSigns(gap)];
      previousEnd = word.end;
      for (const run of runs) {
        run.spaces += spaces;
        run.signs += signs;
      }
      runs.push({ start: word.start, key: "", hash: 0, spaces: 0, signs: 0 });
      runs = runs.filter((run) => {
        for (let at = 0; at < word.key.length; at++) run.hash = extend(run.hash, word.key.charCodeAt(at));
        run.key += word.key;
        return run.key.length <= this.#longestKey && this.#prefixes.has(run.hash);
      });
      for (const run of runs) {
        for (const known of this.#byKey.get(run.key) ?? []) {
          const mention = asMention(text, { ...run, end: word.end }, known);
          if (mention) yield mention;
        }
      }
    }
  }
}

function asMention(
  text: string,
  run: { start: number; end: number; key: string; spaces: number; signs: number },
  { value, label, lead, trail, words, signs, exact }: Known,
): Finding | undefined {
  const start = text.endsWith(lead, run.start) ? run.start - lead.length : run.start;
  const end = text.startsWith(trail, run.end) ? run.end + trail.length : run.end;
  const written = text.slice(start, end);
  if (written === value) return { start, end, label };
  // The signs are most of a value such as "C++", so it must have them.
  if (run.key.length < 3 && (lead + trail).trim() !== "" && written.length < value.length) return undefined;
  const inCapitals = !/\p{Ll}/u.test(written);
  if (exact && !inCapitals) return undefined;
  // "Isa" is not "is a". A long number, though, is the same number however it is grouped.
  const gaps = /\d{7}/.test(run.key) ? run.key.length : words - 1;
  const dots = inCapitals && !/\d/.test(run.key) ? run.key.length - 1 : 0;
  return run.spaces <= gaps && run.signs <= signs + 3 * gaps + dots ? { start, end, label } : undefined;
}
