// The tokenizer's first pass: one run of non-whitespace, or of whitespace, is cut into words.
import { compileFinder, compileTest, type Finder, type Match, type Test } from "./regex/pattern.ts";
import { Subject } from "./regex/subject.ts";
import type { Word, WordRules } from "./types.ts";
import { codePointBefore, countCodePoints, unitsOf } from "./unicode.ts";
import { wordAt } from "./words.ts";

export type Exception = WordRules["exceptions"][string];

export class Exceptions {
  readonly #byText: Map<string, Exception>;
  readonly #longest: number;

  constructor(table: WordRules["exceptions"]) {
    this.#byText = new Map(Object.entries(table));
    this.#longest = Object.keys(table).reduce((longest, key) => Math.max(longest, key.length), 0);
  }

  find(text: string, start: number, end: number): Exception | undefined {
    return end - start > this.#longest ? undefined : this.#byText.get(text.slice(start, end));
  }
}

export function wordsOfException(exception: Exception, start: number): Word[] {
  const words: Word[] = [];
  for (const { text, norm } of exception) words.push(wordAt(text, words.at(-1)?.end ?? start, norm));
  return words;
}

export class ChunkSplitter {
  readonly #prefixFor: ((chunk: Subject) => Finder) | undefined;
  readonly #suffixFor: ((chunk: Subject) => Finder) | undefined;
  readonly #infix: Finder | undefined;
  readonly #isToken: Test | undefined;
  readonly #isUrl: Test | undefined;

  constructor(rules: WordRules) {
    const nameOf = (kind: string) => `The tokenizer's ${kind} pattern`;
    const finder = (source: string | null, kind: string) =>
      source === null ? undefined : compileFinder(source, nameOf(kind));
    const test = (source: string | null, kind: string) =>
      source === null ? undefined : compileTest(source, nameOf(kind), "start");
    this.#prefixFor = finder(rules.prefix, "prefix")?.forPeeling("start");
    this.#suffixFor = finder(rules.suffix, "suffix")?.forPeeling("end");
    this.#infix = finder(rules.infix, "infix");
    this.#isToken = test(rules.tokenMatch, "token_match");
    this.#isUrl = test(rules.urlMatch, "url_match");
  }

  hasAffix(text: string): boolean {
    const subject = new Subject(text);
    return (
      prefixEnd(this.#prefixFor?.(subject), subject) > 0 ||
      suffixStart(this.#suffixFor?.(subject), subject) < text.length ||
      this.#infix?.find(subject) !== undefined
    );
  }

  /** Lazy, because one chunk can hold millions of words. */
  *wordsIn(text: string, from: number, to: number, exceptions: Exceptions): Generator<Word, void> {
    const rest = new Subject(text, from, to);
    const cut = (start: number, end: number) => wordAt(text.slice(start, end), start);
    const prefix = this.#prefixFor?.(rest);
    const suffix = this.#suffixFor?.(rest);
    const suffixEnds: number[] = [];
    let exception: Exception | undefined;
    let isToken = false;
    while (rest.start < rest.end) {
      const { start, end } = rest;
      exception = exceptions.find(text, start, end);
      isToken = this.#isToken?.(rest) ?? false;
      if (exception || isToken) break;
      rest.start = prefixEnd(prefix, rest);
      if (rest.start === start || !exceptions.find(text, rest.start, end)) rest.end = suffixStart(suffix, rest);
      // An exception keeps what looks like a prefix, as ":)" does in ":).".
      if (rest.start > start && rest.end < end && exceptions.find(text, start, rest.end)) rest.start = start;
      if (rest.end < end) suffixEnds.push(end);
      if (rest.start > start) yield cut(start, rest.start);
      else if (rest.end === end) break;
    }

    let at = rest.start;
    if (exception) yield* wordsOfException(exception, at);
    else if (at < rest.end) {
      let infix: Match | undefined = isToken ? undefined : this.#infix?.find(rest);
      if (infix && this.#isUrl?.(rest)) infix = undefined;
      for (; infix; infix = this.#infix!.find(rest, infix)) {
        if (infix.start === rest.start) continue;
        if (at < infix.start) yield cut(at, infix.start);
        if (infix.start < infix.end) yield cut(infix.start, infix.end);
        at = infix.end;
      }
      if (at < rest.end) yield cut(at, rest.end);
    }

    at = rest.end;
    for (let end; (end = suffixEnds.pop()); at = end) yield cut(at, end);
  }
}

// spaCy takes a match's length and not its place, even when the pattern is not anchored.

function prefixEnd(prefix: Finder | undefined, subject: Subject): number {
  const { text, start } = subject;
  const match = prefix?.find(subject);
  if (!match || match.start === start) return match?.end ?? start;
  let at = start;
  for (let left = countCodePoints(text, match.start, match.end); left > 0; left--) at += unitsOf(text.codePointAt(at)!);
  return at;
}

function suffixStart(suffix: Finder | undefined, subject: Subject): number {
  const { text, end } = subject;
  const match = suffix?.find(subject);
  if (!match || match.end === end) return match?.start ?? end;
  let at = end;
  for (let left = countCodePoints(text, match.start, match.end); left > 0; left--) {
    at -= unitsOf(codePointBefore(text, at));
  }
  return at;
}
