import type { EncodedWords } from "../types.ts";
import type { Owner, Window } from "./windows.ts";

/** Bounds a run when many words have no pieces. */
const LONGEST_RUN = 256;

/** Turns one document's windows into word vectors: a piece is the mean of its windows, and a word of its pieces. */
export class Pooler {
  readonly #width: number;
  /** For the pieces that the next window begins with: the sum of their vectors so far, and how many went in. */
  #overlap: Float32Array = new Float32Array();
  #coverage: number[] = [];
  #owners: Owner[] = [];
  /** The first owner's pieces so far. A word may be longer than a window. */
  readonly #sum: Float32Array;
  #summed = 0;

  constructor(width: number) {
    this.#width = width;
    this.#sum = new Float32Array(width);
  }

  /** `vectors` is [pieces, width], and is overwritten. */
  *add(window: Window, vectors: Float32Array): Generator<EncodedWords> {
    const width = this.#width;
    const overlap = this.#overlap;
    for (let at = 0; at < overlap.length; at++) vectors[at] += overlap[at];
    const coverage = window.ids.map((_, piece) => (this.#coverage[piece] ?? 0) + 1);
    this.#overlap = vectors.subarray(window.settled * width);
    this.#coverage = coverage.slice(window.settled);

    const owners = this.#owners.concat(window.owners);
    let reach = window.settled + this.#summed;
    const unfinished = owners.findIndex((owner) => (reach -= owner.pieces) < 0);
    this.#owners = unfinished < 0 ? [] : owners.splice(unfinished);

    let piece = 0;
    const addPieces = (wanted: number): void => {
      const sum = this.#sum;
      for (; this.#summed < wanted && piece < window.settled; this.#summed++, piece++) {
        const [row, count] = [piece * width, coverage[piece]];
        for (let at = 0; at < width; at++) sum[at] += vectors[row + at] / count;
      }
    };
    for (let from = 0; from < owners.length; from += LONGEST_RUN) {
      const group = owners.slice(from, from + LONGEST_RUN);
      const words = group.flatMap((owner) => owner.word ?? []);
      const run: EncodedWords = { words, vectors: new Float32Array(words.length * width), encoded: [] };
      for (const { word, pieces } of group) {
        addPieces(pieces);
        if (word) this.#storeMean(run, pieces);
        this.#sum.fill(0);
        this.#summed = 0;
      }
      if (words.length > 0) yield run;
    }
    addPieces(Infinity);
  }

  #storeMean({ vectors, encoded }: EncodedWords, pieces: number): void {
    const [sum, row] = [this.#sum, encoded.length * this.#width];
    if (pieces > 0) for (let at = 0; at < sum.length; at++) vectors[row + at] = sum[at] / pieces;
    encoded.push(pieces > 0);
  }
}
