import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createPieceEncoder } from "../../src/text/pieces.ts";
import { joined, sample } from "./support.ts";

function speller(rules) {
  const encoder = createPieceEncoder(rules);
  return (text, afterSpace = false) =>
    encoder.encode({ text, isSpace: text.trim() === "" }, afterSpace).map((id) => rules.vocabulary[id]);
}

let standIn = 256;
const BYTES = Array.from({ length: 256 }, (_, byte) =>
  String.fromCharCode(/[!-~¡-¬®-ÿ]/.test(String.fromCharCode(byte)) ? byte : standIn++),
);

const bytePairs = (merges) => ({
  kind: "byte-bpe",
  vocabulary: [...new Set([...BYTES, ...merges.flatMap((merge) => [...merge.split(" "), merge.replace(" ", "")])])],
  merges,
});

describe("byte-level BPE", () => {
  const SPLIT =
    /'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\p{space}\p{L}\p{N}]+|\p{space}+(?!\P{space})|\p{space}+/gu;

  function reference(text, merges) {
    return text.match(SPLIT).flatMap((part) => {
      let pieces = [...new TextEncoder().encode(part)].map((byte) => BYTES[byte]);
      const occurs = (merge) => pieces.some((piece, at) => at > 0 && `${pieces[at - 1]} ${piece}` === merge);
      for (let merge; (merge = merges.find(occurs));) {
        const merged = [];
        for (let at = 0; at < pieces.length; at++) {
          merged.push(`${pieces[at]} ${pieces[at + 1]}` === merge ? pieces[at] + pieces[++at] : pieces[at]);
        }
        pieces = merged;
      }
      return pieces;
    });
  }

  test("equals the plain definition, whatever the order of the merges", () => {
    const piece = fc.constantFrom(..."a a b aa ab ba Ġ Ġa ' s l 1 . Ċ Ã ©".split(" "));
    const merge = fc.tuple(piece, piece).map((pair) => pair.join(" "));
    const texts = sample(joined(fc.constantFrom(..."aaaabb  's1.é\n\x1c\x85\ufeff😀", "'ll", "\ud83d"), 14), 150);
    for (const merges of sample(fc.array(merge, { maxLength: 150, size: "max" }), 40)) {
      const spell = speller(bytePairs(merges));
      for (const text of texts.filter((each) => each.trim() !== "")) {
        expect([spell(text), spell(text, true)]).toEqual([reference(text, merges), reference(` ${text}`, merges)]);
      }
    }
  });

  test("whitespace has no pieces", () => expect(speller(bytePairs([]))("\n", true)).toEqual([]));

  test("a word of 400,000 letters is merged throughout", () => {
    expect(speller(bytePairs(["a a", "aa aa"]))("a".repeat(400_000)).join(" ")).toBe("aaaa ".repeat(100_000).trim());
  });
});

const WORD_PIECES = {
  kind: "wordpiece",
  vocabulary: "[UNK] [BREAK] [SEP] un ##able ##a ##ble a sep cafe [ ] $ - 中 ##σ σ i constructor".split(" "),
  unknown: 0,
  lineBreak: 1,
};

test.each([
  ["the longest piece first", "Unable", "un ##able"],
  ["accents go", "CAFÉ-cafe\u0301-İ", "cafe - cafe - i"],
  ["a final sigma is not special", "ΣΣ", "σ ##σ"],
  ["markers are ordinary text", "[SEP]", "[ sep ]"],
  ["ASCII symbols and ideographs stand alone", "a$a中a", "a $ a 中 a"],
  ["a part is unknown as a whole", "unablex-a", "[UNK] - a"],
  ["controls and broken characters vanish", "un\u200b\x00\ufffd\ud83d\x85able", "un ##able"],
  ["so a word can have no pieces", "\u200b\u0301", ""],
  ["accents that BERT's tables lack stay", "a\u07fd", "[UNK]"],
  ["a space inside a word splits it", "a\ta\xa0a", "a a a"],
  ["a line break has a piece", " \r\n\n", "[BREAK]"],
  ["other whitespace has none", " \t", ""],
  ["100 characters are spelled", "a".repeat(100), `a${" ##a".repeat(99)}`],
  ["101 are not", "a".repeat(101), "[UNK]"],
  ["names of properties are words", "constructor-toString", "constructor - [UNK]"],
])("WordPiece: %s", (_, text, pieces) => expect(speller(WORD_PIECES)(text).join(" ")).toBe(pieces));

test.each([
  [null, "not a list of strings"],
  [{ ...WORD_PIECES, kind: "unigram" }, "its kind is neither"],
  [{ ...WORD_PIECES, unknown: 99 }, "unknown is not a piece's id"],
  [{ ...bytePairs([]), merges: [["a", "b"]] }, "merges are not a list of strings"],
  [{ ...bytePairs([]), merges: ["a b"] }, 'the merge "a b"'],
  [{ ...bytePairs([]), vocabulary: BYTES.slice(1) }, "no piece for the byte 0"],
])("refuses malformed rules (%#)", (rules, finding) => {
  const message = expect.stringContaining(finding);
  expect(() => createPieceEncoder(rules)).toThrow(expect.objectContaining({ code: "INVALID_MODEL", message }));
});
