// The tokenizer's first pass: one run of non-whitespace, or of whitespace, is cut into words.
import { compileTest, Finder, type Match } from "./regex/pattern.ts";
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
  return exception.map(({ text, norm }) => wordAt(text, (start += text.length) - text.length, norm));
}

export class ChunkSplitter {
  readonly #prefix: Finder | undefined;
  readonly #suffix: Finder | undefined;
  readonly #infix: Finder | undefined;
  readonly #isToken: ((subject: Subject) => boolean) | undefined;
  readonly #isUrl: ((subject: Subject) => boolean) | undefined;

  constructor(rules: WordRules) {
    const nameOf = (kind: string) => `The tokenizer's ${kind} pattern`;
    const finder = (source: string | null, kind: string) =>
      source === null ? undefined : new Finder(source, nameOf(kind));
    const test = (source: string | null, kind: string) =>
      source === null ? undefined : compileTest(source, nameOf(kind), "start");
    this.#prefix = finder(rules.prefix, "prefix");
    this.#suffix = finder(rules.suffix, "suffix");
    this.#infix = finder(rules.infix, "infix");
    this.#isToken = test(rules.tokenMatch, "token_match");
    this.#isUrl = test(rules.urlMatch, "url_match");
  }

  hasAffix(text: string): boolean {
    const subject = new Subject(text);
    return this.#prefixEnd(subject) > 0 || this.#suffixStart(subject) < text.length || !!this.#infix?.find(subject);
  }

  /** Lazy, because one chunk can hold millions of words. */
  *split(text: string, from: number, to: number, exceptions: Exceptions): Generator<Word, void> {
    const rest = new Subject(text, from, to);
    const cut = (start: number, end: number) => wordAt(text.slice(start, end), start);
    const suffixEnds: number[] = [];
    let isToken = false;
    while (rest.start < rest.end) {
      const { start, end } = rest;
      if (exceptions.find(text, start, end) || (isToken = this.#isToken?.(rest) ?? false)) break;
      rest.start = this.#prefixEnd(rest);
      if (rest.start === start || !exceptions.find(text, rest.start, end)) rest.end = this.#suffixStart(rest);
      // An exception may keep its prefix, as in ":)." or "'em!".
      if (rest.start > start && rest.end < end && exceptions.find(text, start, rest.end)) rest.start = start;
      if (rest.end < end) suffixEnds.push(end);
      if (rest.start > start) yield cut(start, rest.start);
      else if (rest.end === end) break;
    }

    let at = rest.start;
    const exception = exceptions.find(text, at, rest.end);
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

  // spaCy takes a match's length and not its place, even when the pattern is not anchored.

  #prefixEnd(subject: Subject): number {
    const { text, start } = subject;
    const match = this.#prefix?.find(subject);
    if (!match || match.start === start) return match?.end ?? start;
    let at = start;
    for (let left = countCodePoints(text, match.start, match.end); left > 0; left--)
      at += unitsOf(text.codePointAt(at)!);
    return at;
  }

  #suffixStart(subject: Subject): number {
    const { text, end } = subject;
    const match = this.#suffix?.find(subject);
    if (!match || match.end === end) return match?.start ?? end;
    let at = end;
    for (let left = countCodePoints(text, match.start, match.end); left > 0; left--)
      at -= unitsOf(codePointBefore(text, at));
    return at;
  }
}
