/** spaCy's string ids, each as 8 little-endian bytes, end to end in base64. */
export type PackedIds = string;

/** The `lexeme_norm` table: a norm for each id. */
export interface NormTable {
  ids: PackedIds;
  norms: string[];
}

/** Which static vector a word has. `ids` holds the `counts[0]` words of row 0, then those of row 1, and so on. */
export interface VectorKeys {
  ids: PackedIds;
  counts: number[];
  /** The row of every other word. */
  missing: number;
}

/** How words become the CNN's inputs. Plain JSON, as a converted model stores it. */
export interface CnnFeatures {
  /** Each has `rows` rows of the embedding table, after those of the columns before it. */
  columns: { attribute: string; rows: number; seed: number }[];
  /** How many words on either side can change a word's vector. */
  reach: number;
  norms: NormTable;
  vectors?: VectorKeys;
}
