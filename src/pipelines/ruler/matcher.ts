// All of a ruler's patterns as one tree, so that a word costs about the same with a million phrases as with ten.
import { createReaders, type Reader } from "./attributes.ts";
import { compileWordTest, type WordTest } from "./conditions.ts";
import type { Ruler, Tagged, Value, WordPattern } from "./types.ts";

class Node {
  /** Children that one exact value leads to. */
  byValue: Map<Reader, Map<Value, Node>> | undefined;
  /** The other children, by their pattern. */
  byTest: Map<string, Edge> | undefined;
  /** Those of them that can be reached without a word. */
  optional: Node[] | undefined;
  /** Lets a match stay here for another word. */
  loop: WordTest | undefined;
  /** The first pattern that ends here. */
  pattern = Infinity;
  reachedAt = 0;
}

interface Edge {
  test: WordTest;
  to: Node;
}

/** A match under way. */
export interface Thread {
  node: Node;
  start: number;
}

export interface Advance {
  /** In order of their starts. Of those that reach one node only the earliest is kept: it is the longest. */
  threads: Thread[];
  /** The longest match that ends with this word. */
  match: { start: number; label: string } | undefined;
}

export class Matcher {
  /** Each pattern's label. */
  readonly labels: string[] = [];
  readonly #roots: Node[] = [];
  readonly #readerOf: (name: string) => Reader;
  readonly #tests = new Map<string, WordTest>();
  #clock = 1;

  constructor({ patterns, phrases, phraseAttribute, norms }: Ruler) {
    this.#readerOf = createReaders(norms);
    const root = new Node();
    const mark = (end: Node, label: string) => (end.pattern = Math.min(end.pattern, this.labels.push(label) - 1));
    for (const { label, words } of patterns) {
      mark(
        words.reduce((node, word) => this.#afterWords(node, word), root),
        label,
      );
    }
    for (const { label, values } of phrases) {
      mark(
        values.reduce((node, value) => this.#afterValue(node, phraseAttribute, value), root),
        label,
      );
    }
    this.#reach(root, (node) => this.#roots.push(node));
  }

  /** Feeds the word at `index` to the threads, and to a new one that starts there. */
  advance(threads: readonly Thread[], item: Tagged, index: number): Advance {
    this.#clock++;
    const result: Advance = { threads: [], match: undefined };
    let best = Infinity;
    const feed = (from: Node, start: number) => {
      const arrive = (node: Node) => {
        if (node.byValue ?? node.byTest ?? node.loop) result.threads.push({ node, start });
        if (node.pattern >= best || start > (result.match?.start ?? start)) return;
        best = node.pattern;
        result.match = { start, label: this.labels[best] };
      };
      if (from.loop?.(item)) this.#reach(from, arrive);
      from.byValue?.forEach((children, read) => this.#reach(children.get(read(item)), arrive));
      from.byTest?.forEach(({ test, to }) => test(item) && this.#reach(to, arrive));
    };
    for (const { node, start } of threads) feed(node, start);
    for (const node of this.#roots) feed(node, index);
    return result;
  }

  /** Visits a node and all that need no word after it, but none twice for one word. */
  #reach(first: Node | undefined, visit: (node: Node) => void): void {
    if (!first) return;
    const pending = [first];
    for (let node; (node = pending.pop());) {
      if (node.reachedAt === this.#clock) continue;
      node.reachedAt = this.#clock;
      visit(node);
      for (const next of node.optional ?? []) pending.push(next);
    }
  }

  #afterWords(from: Node, word: WordPattern): Node {
    const [only, ...others] = word.conditions;
    const isExact = only?.test === "equal" && only.values.length === 1 && !only.negated && !word.negated;
    let node = from;
    for (let count = 0; count < word.min; count++) {
      node =
        isExact && others.length === 0
          ? this.#afterValue(node, only.attribute, only.values[0])
          : this.#afterTest(node, word, "1");
    }
    if (word.max === null) return this.#afterTest(node, word, "*");
    for (let count = word.min; count < word.max; count++) node = this.#afterTest(node, word, "?");
    return node;
  }

  #afterValue(from: Node, attribute: string, value: Value): Node {
    const read = this.#readerOf(attribute);
    const children = entryOf((from.byValue ??= new Map()), read, () => new Map<Value, Node>());
    return entryOf(children, value, () => new Node());
  }

  #afterTest(from: Node, word: WordPattern, times: "1" | "?" | "*"): Node {
    const key = JSON.stringify([word.conditions, word.negated]);
    return entryOf((from.byTest ??= new Map()), times + key, () => {
      const test = entryOf(this.#tests, key, () => compileWordTest(word, this.#readerOf));
      const to = new Node();
      if (times !== "1") (from.optional ??= []).push(to);
      if (times === "*") to.loop = test;
      return { test, to };
    }).to;
  }
}

function entryOf<Key, Entry>(map: Map<Key, Entry>, key: Key, make: () => Entry): Entry {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}
