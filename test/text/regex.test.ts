import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { toCodePoints } from "../../src/text/offsets.ts";
import { compileFinder, compileTest } from "../../src/text/regex/pattern.ts";
import { Subject } from "../../src/text/regex/subject.ts";
import { lacks } from "../support/needs.ts";
import { ask, joined, PYTHON, sample } from "./support.ts";

function spansOf(finder, text) {
  // The text is set among other characters, which anchors and look-arounds must not see.
  const subject = new Subject(`a${text}a`, 1, text.length + 1);
  const offset = toCodePoints(text);
  const spans = [];
  for (let match; (match = finder.find(subject, match));) spans.push([offset(match.start - 1), offset(match.end - 1)]);
  return spans;
}

test.each([
  { name: "the first alternative wins, not the longest", pattern: "a|ab", text: "ab", found: ["a"] },
  { name: "an empty match is followed by a longer one", pattern: "|a", text: "a", found: ["", "a", ""] },
  { name: "$ holds before a final line break", pattern: "a$", text: "a\na\n", found: ["a"] },
  { name: "\\Z does not", pattern: String.raw`a\Z`, text: "a\n", found: [] },
  { name: "a dot excludes only \\n", pattern: ".+", text: "a\r\u2028\nb", found: ["a\r\u2028", "b"] },
  { name: "\\w and \\b know Unicode", pattern: String.raw`\b\w+\b`, text: "né à", found: ["né", "à"] },
  { name: "\\s is Python's", pattern: String.raw`\s`, text: "\x1c\ufeff\x85", found: ["\x1c", "\x85"] },
  { name: "stray brackets are literal", pattern: "a{}|{x]", text: "a{} {x]", found: ["a{}", "{x]"] },
  { name: "{,n} starts at none", pattern: "ba{,2}", text: "b baaa", found: ["b", "baa"] },
  { name: "case is ignored within a group", pattern: "(?i:k)a", text: "Ka \u212Aa KA", found: ["Ka", "\u212Aa"] },
  { name: "a lone surrogate is a character", pattern: "[^a]", text: "\ude00\ud83da", found: ["\ude00", "\ud83d"] },
])("$name", ({ pattern, text, found }) => {
  const spans = spansOf(compileFinder(pattern, "It"), text);
  expect(spans.map(([start, end]) => [...text].slice(start, end).join(""))).toEqual(found);
});

test.each([
  [String.raw`(a)\1`, "UNSUPPORTED_MODEL", "a backreference"],
  ["(?P<x>a)(?P=x)", "UNSUPPORTED_MODEL", "a backreference"],
  ["(?>a)", "UNSUPPORTED_MODEL", "an atomic group"],
  ["a++", "UNSUPPORTED_MODEL", "a possessive quantifier"],
  ["(a)?(?(1)b)", "UNSUPPORTED_MODEL", "a conditional group"],
  [String.raw`\N{DASH}`, "UNSUPPORTED_MODEL", "a character name"],
  ["(|a)*", "UNSUPPORTED_MODEL", "a repeat of something that can be empty"],
  ["(a", "INVALID_MODEL", "an unclosed group"],
  ["a)", "INVALID_MODEL", "an unbalanced parenthesis"],
  ["[a-", "INVALID_MODEL", "an early end"],
  ["*a", "INVALID_MODEL", "nothing to repeat"],
  [String.raw`\p{L}`, "INVALID_MODEL", "the unknown escape"],
  ["(".repeat(101), "LIMIT_EXCEEDED", "nests more than 100"],
  ["((){9999}){99999}", "LIMIT_EXCEEDED", "parts"],
])("refuses %s", (pattern, code, finding) => {
  const message = expect.stringContaining(finding);
  expect(() => compileFinder(pattern, "It")).toThrow(expect.objectContaining({ code, message }));
});

test("patterns that stall a backtracking engine finish", () => {
  const subject = () => new Subject(`${"a".repeat(200_000)}!`);
  for (const pattern of ["(a+)+$", "(a|aa)*b", String.raw`\w*\w*\w*@`]) {
    expect(compileTest(pattern, "It", "anywhere")(subject())).toBe(false);
  }
});

test("an automaton that outgrows its memory stays right", () => {
  const matches = compileTest("[ab]*a[ab]{14}$", "It", "start");
  for (const text of sample(joined(fc.constantFrom("a", "b"), 400), 200)) {
    expect(matches(new Subject(text))).toBe(text.at(-15) === "a");
  }
});

describe.skipIf(lacks("the comparison with Python's re", PYTHON))("against Python", () => {
  const chars = String.raw`a a b A é ſ İ 😀 . \. \n \w \W \d \s \S [ab] [^a] [^\Wb] []a-] [A-Z] \x61 \141 \U0001F600 }`;
  const char = fc.constantFrom(...chars.split(" "));
  const times = fc.constantFrom(..."* + ? *? +? ?? {2} {1,3} {,2} {2,}?".split(" "));
  const { choice } = fc.letrec((tie) => ({
    choice: joined(joined(tie("item"), 3), 3, "|"),
    item: fc.oneof(
      { maxDepth: 2, depthIdentifier: "item" },
      { weight: 4, arbitrary: char },
      { weight: 2, arbitrary: fc.tuple(char, times).map((parts) => parts.join("")) },
      fc.constantFrom(...String.raw`^ $ \b \B \A \Z`.split(" ")),
      fc.tuple(fc.constantFrom("<=", "<!"), joined(char, 2)).map(([kind, body]) => `(?${kind}${body})`),
      fc.tuple(fc.constantFrom("", "?:", "?=", "?!", "?i:", "?-i:"), tie("choice")).map(([a, b]) => `(${a}${b})`),
      fc.tuple(tie("choice"), char, times).map(([body, last, count]) => `(?:(?:${body})${last})${count}`),
    ),
  }));
  const flags = fc.constantFrom("", "", "", "(?i)", "(?s)", "(?m)", "(?a)", "(?ai)", "(?x) ");

  test("random patterns find the same matches", () => {
    const patterns = sample(
      fc.tuple(flags, choice).map((parts) => parts.join("")),
      1500,
    );
    const texts = sample(joined(fc.constantFrom(..."aaabbABéÉſSiıİ😀1٣ .-]\n"), 8), 40);
    const answers = ask("matches", { patterns, texts });
    patterns.forEach((pattern, index) => {
      const finder = compileFinder(pattern, "It");
      const matchesStart = compileTest(pattern, "It", "start");
      const found = texts.map((text) => [text, spansOf(finder, text), matchesStart(new Subject(text))]);
      const wanted = answers[index].map((spans, at) => [texts[at], spans, spans[0]?.[0] === 0]);
      expect(found, pattern).toEqual(wanted);
    });
  });
});
