// Byte-level BPE, as GPT-2 and RoBERTa use it.
import { TextCache } from "./cache.ts";
import { MinHeap } from "./heap.ts";
import type { PieceEncoder } from "./types.ts";
import { has, Is, unitsOf } from "./unicode.ts";
import { idsByPiece, invalidPieces, isListOfStrings, NO_PIECES } from "./vocabulary.ts";

const NONE = -1;
/** A queue entry is rank × POSITIONS + position. */
const POSITIONS = 2 ** 30;

export function createBytePairEncoder(vocabulary: readonly string[], mergeList: readonly string[]): PieceEncoder {
  if (!isListOfStrings(mergeList)) throw invalidPieces("its merges are not a list of strings");
  const ids = idsByPiece(vocabulary);
  return encoderOf(idsOfBytes(ids), new Merges(mergeList, ids));
}

/** Apart from its caller, so that its closures do not keep the vocabulary's strings alive. */
function encoderOf(byteIds: Int32Array, merges: Merges): PieceEncoder {
  const utf8 = new TextEncoder();
  const cache = new TextCache((text) => {
    const pieces: number[] = [];
    for (let start = 0, end; start < text.length; start = end) {
      end = endOfPart(text, start);
      const symbols: number[] = [];
      for (const byte of utf8.encode(text.slice(start, end))) symbols.push(byteIds[byte]);
      for (const id of merges.apply(symbols)) if (id !== NONE) pieces.push(id);
    }
    return pieces;
  });
  return {
    encode: ({ text, isSpace }, afterSpace) => (isSpace ? NO_PIECES : cache.get(afterSpace ? ` ${text}` : text)),
  };
}

/** Printable bytes stand for themselves in the vocabulary, and the rest for U+0100 onwards. */
function idsOfBytes(ids: ReadonlyMap<string, number>): Int32Array {
  let unprintable = 0x100;
  return Int32Array.from({ length: 256 }, (_, byte) => {
    const isPrintable = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
    const id = ids.get(String.fromCharCode(isPrintable ? byte : unprintable++));
    if (id === undefined) throw invalidPieces(`it has no piece for the byte ${byte}`);
    return id;
  });
}

function kindOf(code: number): "letter" | "number" | "space" | "other" {
  if (has(code, Is.Letter)) return "letter";
  if (has(code, Is.Number)) return "number";
  // Python's own idea of whitespace also takes in U+001C to U+001F.
  return has(code, Is.Space) && (code < 0x1c || code > 0x1f) ? "space" : "other";
}

/** The pattern `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`, without a stack. */
function endOfPart(text: string, start: number): number {
  const clitic = text[start] === "'" && /^'(?:[stmd]|re|ve|ll)/.exec(text.slice(start, start + 3));
  if (clitic) return start + clitic[0].length;
  let end = text[start] === " " && start + 1 < text.length ? start + 1 : start;
  const kind = kindOf(text.codePointAt(end)!);
  for (let code; end < text.length && kindOf((code = text.codePointAt(end)!)) === kind;) end += unitsOf(code);
  return kind === "space" && end < text.length && end - start > 1 ? end - 1 : end;
}

/** The merges by piece id, in an open-addressed table. */
class Merges {
  readonly #left: Int32Array;
  readonly #right: Int32Array;
  readonly #joined: Int32Array;
  readonly #ranks: Int32Array;

  constructor(list: readonly string[], ids: ReadonlyMap<string, number>) {
    this.#left = new Int32Array(list.length);
    this.#right = new Int32Array(list.length);
    this.#joined = new Int32Array(list.length);
    this.#ranks = new Int32Array(2 ** (33 - Math.clz32(list.length))).fill(NONE);
    list.forEach((merge, rank) => {
      const gap = merge.indexOf(" ");
      const [first, second] = [merge.slice(0, gap), merge.slice(gap + 1)];
      const [left, right, joined] = [ids.get(first), ids.get(second), ids.get(first + second)];
      if (gap < 1 || left === undefined || right === undefined || joined === undefined) {
        throw invalidPieces(`the merge ${JSON.stringify(merge)} does not join two of its pieces into a third`);
      }
      this.#left[rank] = left;
      this.#right[rank] = right;
      this.#joined[rank] = joined;
      const slot = this.#slotOf(left, right);
      if (this.#ranks[slot] === NONE) this.#ranks[slot] = rank;
    });
  }

  /** Joins pairs in place, in O(n log n), and leaves NONE where a piece was absorbed. */
  apply(symbols: number[]): number[] {
    const { length } = symbols;
    if (length === 1) return symbols;
    const next = symbols.map((_, at) => at + 1);
    const previous = symbols.map((_, at) => at - 1);
    const rankAt = (at: number) =>
      at < 0 || next[at] >= length ? NONE : this.#ranks[this.#slotOf(symbols[at], symbols[next[at]])];
    const queue = new MinHeap();
    const offer = (at: number) => {
      const rank = rankAt(at);
      if (rank !== NONE) queue.push(rank * POSITIONS + at);
    };
    for (let at = 0; at < length - 1; at++) offer(at);

    // Every occurrence of a pair is joined before the pairs that this makes are looked at.
    const changed: number[] = [];
    let round = NONE;
    for (let entry; (entry = queue.pop()) !== undefined || changed.length > 0;) {
      const rank = entry === undefined ? NONE : Math.floor(entry / POSITIONS);
      if (rank !== round && changed.length > 0) {
        if (entry !== undefined) queue.push(entry);
        for (const at of changed.splice(0)) offer(at);
        continue;
      }
      const at = entry! % POSITIONS;
      if (rankAt(at) !== rank) continue;
      round = rank;
      symbols[at] = this.#joined[rank];
      symbols[next[at]] = NONE;
      next[at] = next[next[at]];
      if (next[at] < length) previous[next[at]] = at;
      changed.push(previous[at], at);
    }
    return symbols;
  }

  /** The slot that holds the pair's rank, or the empty one where it would go. */
  #slotOf(left: number, right: number): number {
    const mask = this.#ranks.length - 1;
    const hash = Math.imul(Math.imul(left, 0x9e3779b1) ^ right, 0x85ebca6b);
    for (let slot = (hash ^ (hash >>> 15)) & mask; ; slot = (slot + 1) & mask) {
      const rank = this.#ranks[slot];
      if (rank === NONE || (this.#left[rank] === left && this.#right[rank] === right)) return slot;
    }
  }
}
