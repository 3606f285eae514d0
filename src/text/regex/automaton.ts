// A deterministic automaton that is built as the text asks for it, so a scan costs one table look-up a character.
import { codePointBefore, unitsOf } from "../unicode.ts";
import { Alphabet, contains } from "./charset.ts";
import { buildStates, type Condition, type Look, type State } from "./states.ts";
import type { Subject } from "./subject.ts";
import type { Expression } from "./syntax.ts";

/** Which match to find: any one, the one that a backtracking engine tries first, or the longest. */
export type Goal = "any" | "preferred" | "longest";

export const NO_MATCH = -1;

/** The states that are live between two characters, the preferred first. */
interface Frontier {
  states: State[];
  mayAccept: boolean;
  /** By the alphabet's symbol; 0 is the end of the text. */
  moves: (Move | undefined)[];
}

/** What a character leads to. Where that depends on anchors or look-arounds, it is a tree of those questions. */
interface Move {
  condition: Condition | undefined;
  /** For no, and for yes. */
  branches: (Move | undefined)[];
  accepts: boolean;
  to: Frontier | undefined;
}

/** Past this many remembered states and moves, all are forgotten and learnt again. */
const MEMORY = 50_000;
const NO_BRANCHES: Move["branches"] = [];

const lookConditions = new WeakMap<Look, Condition>();

function conditionOf(look: Look, name: string): Condition {
  let condition = lookConditions.get(look);
  if (!condition) {
    const body = new Automaton(look.body, look.behind, "any", name);
    condition = (subject, at) => (body.scan(subject, at) === NO_MATCH) === look.negated;
    lookConditions.set(look, condition);
  }
  return condition;
}

export class Automaton {
  readonly #backwards: boolean;
  readonly #goal: Goal;
  readonly #entry: State;
  readonly #alphabet: Alphabet;
  readonly #frontiers = new Map<string, Frontier>();
  /** For each state, the last walk that reached it. */
  readonly #reached: number[];
  readonly #probed: number[];
  #walks = 0;
  #remembered = 0;
  #start!: Frontier;
  #startNonEmpty!: Frontier;

  constructor(expression: Expression, backwards: boolean, goal: Goal, name: string) {
    const { entry, size, sets } = buildStates(expression, backwards, name, (look) => conditionOf(look, name));
    this.#backwards = backwards;
    this.#goal = goal;
    this.#entry = entry;
    this.#alphabet = new Alphabet(sets);
    this.#reached = Array<number>(size).fill(0);
    this.#probed = Array<number>(size).fill(0);
    this.#forget();
  }

  /** Where a match that begins at `from` ends, going no further than `limit`; or NO_MATCH. */
  scan(
    subject: Subject,
    from: number,
    limit = this.#backwards ? subject.start : subject.end,
    nonEmpty = false,
  ): number {
    const { text } = subject;
    const backwards = this.#backwards;
    let frontier = nonEmpty ? this.#startNonEmpty : this.#start;
    let found = NO_MATCH;
    let at = from;
    for (;;) {
      const ended = backwards ? at <= limit : at >= limit;
      const code = ended ? -1 : backwards ? codePointBefore(text, at) : text.codePointAt(at)!;
      const symbol = ended ? 0 : this.#alphabet.symbolOf(code);
      let move = frontier.moves[symbol];
      while (move?.condition) move = move.branches[move.condition(subject, at) ? 1 : 0];
      move ??= this.#learn(frontier, symbol, code, subject, at);
      if (move.accepts) found = at;
      if (!move.to) break;
      frontier = move.to;
      at += backwards ? -unitsOf(code) : unitsOf(code);
    }
    subject.spend(Math.abs(at - from));
    return found;
  }

  /** Follows every way out of the frontier, in order of preference, and notes the result under the questions asked. */
  #learn(frontier: Frontier, symbol: number, code: number, subject: Subject, at: number): Move {
    const walk = ++this.#walks;
    const answers = new Map<Condition, boolean>();
    const survivors = new Set<State>();
    const pending = frontier.states.toReversed();
    let accepts = false;
    let visits = 0;
    for (let state; (state = pending.pop()); visits++) {
      if (this.#reached[state.id] === walk) continue;
      this.#reached[state.id] = walk;
      const { set, condition, next } = state;
      if (set) {
        if (contains(set, code)) survivors.add(next[0]);
      } else if (condition) {
        if (!answers.has(condition) && this.#canGoOn(state, code)) answers.set(condition, condition(subject, at));
        if (answers.get(condition)) pending.push(next[0]);
      } else if (next.length > 0) {
        for (let way = next.length - 1; way >= 0; way--) pending.push(next[way]);
      } else if (frontier.mayAccept) {
        accepts = true;
        if (this.#goal === "any") survivors.clear();
        if (this.#goal !== "longest") break;
      }
    }
    subject.spend(visits >> 4);

    if (this.#remembered > MEMORY) this.#forget();
    this.#remembered += answers.size + 1;
    let moves = frontier.moves;
    let slot = symbol;
    for (const [condition, answer] of answers) {
      moves = (moves[slot] ??= { condition, branches: [], accepts: false, to: undefined }).branches;
      slot = answer ? 1 : 0;
    }
    const to = survivors.size > 0 ? this.#frontierOf([...survivors]) : undefined;
    return (moves[slot] = { condition: undefined, branches: NO_BRANCHES, accepts, to });
  }

  /** Whether the character could be read after `from` if every condition held. If not, none is worth asking. */
  #canGoOn(from: State, code: number): boolean {
    const walk = ++this.#walks;
    const pending = [from];
    for (let state; (state = pending.pop());) {
      if (this.#probed[state.id] === walk) continue;
      this.#probed[state.id] = walk;
      if (state.set ? contains(state.set, code) : state.next.length === 0) return true;
      if (!state.set) for (const next of state.next) pending.push(next);
    }
    return false;
  }

  #frontierOf(states: State[]): Frontier {
    const key = states.map((state) => state.id).join();
    let frontier = this.#frontiers.get(key);
    if (!frontier) {
      this.#frontiers.set(key, (frontier = { states, mayAccept: true, moves: [] }));
      this.#remembered += 10 + (states.length >> 3);
    }
    return frontier;
  }

  #forget(): void {
    this.#frontiers.clear();
    this.#remembered = 0;
    this.#start = this.#frontierOf([this.#entry]);
    this.#startNonEmpty = { states: [this.#entry], mayAccept: false, moves: [] };
  }
}
