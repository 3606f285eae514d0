import { invalidModel } from "../../errors.ts";
import { isRecord } from "../files.ts";
import { actionName, MOVES } from "../spacy/head.ts";
import { lookUp } from "../spacy/word-rules.ts";

const MOVE = /^(b|begin|i|in|inside|l|last|u|unit|o|out|outside)$/i;

/** From "B-ORG", "BEGIN:ORG", ["B", "ORG"] or `{ move, label }`, where a move may be spaCy's number for it. */
function parts(action: unknown): unknown[] {
  if (typeof action === "string") return /^([a-z]+)(?:[-_: ](.*))?$/is.exec(action)?.slice(1) ?? [];
  if (Array.isArray(action)) return action;
  const move = lookUp(action, ["move", "move_name", "action", "type", "kind", "name"]);
  const label = lookUp(action, ["label", "entity", "entity_type", "ent_type"]);
  return typeof move === "string" && !MOVE.test(move) ? parts(move) : [move, label];
}

/** The actions in the order of the scores, from a list of them or an object that is keyed by index. */
export function exportedActions(listed: unknown, file: string): string[] {
  const actions = isRecord(listed) ? Object.keys(listed).map((_, index) => listed[index]) : listed;
  if (!Array.isArray(actions) || actions.length === 0) throw invalidModel(file, 'it has no list of "actions"');
  return actions.map((action, index) => {
    const [move, label] = parts(action);
    const letter = typeof move === "number" ? MOVES[move - 1] : typeof move === "string" && MOVE.test(move) && move[0];
    const stated = lookUp(action, ["index", "id"]) ?? index;
    if (!letter || typeof (label ?? "") !== "string" || stated !== index) {
      throw invalidModel(file, `action ${index} is neither a name like "B-ORG" nor a move and a label, in order`);
    }
    return actionName(letter.toUpperCase(), (label ?? "") as string);
  });
}
