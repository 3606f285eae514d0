import { invalidModel } from "../../errors.ts";

export interface Action {
  /** Begin, In, Last, Unit or Out. */
  move: "B" | "I" | "L" | "U" | "O";
  label: string;
  /** Its place among the scores. */
  index: number;
}

/** A head's actions, grouped by when they are valid. Each group keeps the order of the scores. */
export class Actions {
  readonly labels: string[];
  readonly #out: Action[];
  readonly #oneWord: Action[];
  readonly #anyStart: Action[];
  readonly #inside = new Map<string, { closing: Action[]; any: Action[] }>();

  constructor(names: readonly string[]) {
    if (!Array.isArray(names)) throw invalidActions("they are not a list");
    // spaCy lists a "U-" without a label, which its parser never chooses by itself.
    const actions = names.map(parseAction).filter(({ move, label }) => move === "O" || label !== "");
    const only = (moves: string, among = actions) => among.filter(({ move }) => moves.includes(move));
    this.#out = only("O");
    this.#oneWord = only("OU");
    this.#anyStart = only("OUB");
    if (this.#out.length === 0) throw invalidActions('"O" is missing');
    for (const { label } of only("B")) {
      const own = actions.filter((action) => action.label === label);
      if (only("L", own).length === 0) throw invalidActions(`"L-${label}" is missing`);
      this.#inside.set(label, { closing: only("L", own), any: only("IL", own) });
    }
    this.labels = [...new Set(only("BU").map(({ label }) => label))];
  }

  /** `open` is the label of the entity under way, and `isLast` says that no entity can go on past this word. */
  valid(open: string | undefined, isSpace: boolean, isLast: boolean): readonly Action[] {
    if (open !== undefined) return this.#inside.get(open)![isLast ? "closing" : "any"];
    if (isSpace) return this.#out;
    return isLast ? this.#oneWord : this.#anyStart;
  }
}

/** The earliest wins a tie. */
export function bestOf(actions: readonly Action[], scores: Float32Array): Action {
  let best = actions[0];
  for (const action of actions) if (scores[action.index] > scores[best.index]) best = action;
  return best;
}

function parseAction(name: string, index: number): Action {
  if (typeof name !== "string" || !/^(?:O$|[BILU]-)/.test(name)) {
    throw invalidActions(`${JSON.stringify(name)} is not "O", or a label after "B-", "I-", "L-" or "U-"`);
  }
  return { move: name[0] as Action["move"], label: name.slice(2), index };
}

function invalidActions(finding: string): Error {
  return invalidModel("The model's actions", finding);
}
