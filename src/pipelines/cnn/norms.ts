import { lower } from "../../text/unicode.ts";
import { stringId } from "./hashes.ts";
import { IdIndex } from "./id-index.ts";
import type { NormTable } from "./types.ts";

/** Each norm and its spellings, from spaCy 3.8 (spacy/lang/norm_exceptions.py; MIT, © ExplosionAI GmbH). */
const SPELLINGS: Record<string, string[]> = {
  "'s": ["'s", "'S", "’s", "’S"],
  "'": ["’", "‘", "´", "`"],
  '"': ["”", "“", "''", "``", "´´", "„", "»", "«", "‘‘", "’’"],
  "?": ["？"],
  "!": ["！"],
  ",": ["，"],
  ";": ["；"],
  ":": ["："],
  ".": ["。", "।"],
  "...": ["…"],
  "-": ["—", "–", "--", "---", "——"],
  $: ["€", "£", "¥", "฿", "US$", "C$", "A$", "₺", "₹", "৳", "₩", "Mex$", "₣", "E£"],
};

const BASE_NORMS = new Map(Object.entries(SPELLINGS).flatMap(([norm, texts]) => texts.map((text) => [text, norm])));

/** spaCy's NORM of a text, for words that no tokenizer exception has given one. */
export function createNormalizer(table: NormTable): (text: string) => string {
  const index = new IdIndex(table.ids);
  return (text) => table.norms[index.find(stringId(text))] ?? BASE_NORMS.get(text) ?? lower(text);
}
