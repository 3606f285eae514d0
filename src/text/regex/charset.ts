import { CODE_POINTS, Is, lower, rangesWith, rank } from "../unicode.ts";

/** Code points, as the rising bounds of half-open ranges: start, end, start, end and so on. */
export type CharSet = readonly number[];

export type Range = readonly [start: number, end: number];

export const EVERYTHING: CharSet = [0, CODE_POINTS];

export function contains(set: CharSet, code: number): boolean {
  return (rank(set, code) & 1) === 1;
}

export function setOf(ranges: readonly Range[]): CharSet {
  const bounds: number[] = [];
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = bounds.length - 1;
    if (last > 0 && start <= bounds[last]) bounds[last] = Math.max(bounds[last], end);
    else bounds.push(start, end);
  }
  return bounds;
}

export function rangesOf(set: CharSet): Range[] {
  return Array.from({ length: set.length / 2 }, (_, index) => [set[2 * index], set[2 * index + 1]]);
}

export function complement(set: CharSet): CharSet {
  return setOf(rangesOf([0, ...set, CODE_POINTS]).filter(([start, end]) => start < end));
}

const CATEGORIES = {
  d: { properties: Is.Decimal, ascii: [48, 58] },
  s: { properties: Is.Space, ascii: [9, 14, 32, 33] },
  w: { properties: Is.Word, ascii: [48, 58, 65, 91, 95, 96, 97, 123] },
};
const unicodeCategories = new Map<number, CharSet>();

/** `\d`, `\s` or `\w`, or with a capital letter its opposite. */
export function category(letter: string, asciiOnly: boolean): CharSet {
  const { properties, ascii } = CATEGORIES[letter.toLowerCase() as keyof typeof CATEGORIES];
  if (!unicodeCategories.has(properties)) unicodeCategories.set(properties, setOf(rangesWith(properties)));
  const set = asciiOnly ? ascii : unicodeCategories.get(properties)!;
  return letter in CATEGORIES ? set : complement(set);
}

let caseGroups: number[][] | undefined;

/** To Python's IGNORECASE, two characters are alike if their lower-case forms share an upper-case form. */
function findCaseGroups(): number[][] {
  const groups = new Map<string, number[]>();
  for (const [start, end] of rangesWith(Is.Upper | Is.Lower | Is.Lt)) {
    for (let code = start; code < end; code++) {
      const [small] = lower(String.fromCodePoint(code));
      const key = small.toUpperCase();
      groups.set(key, [...(groups.get(key) ?? []), code]);
    }
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

export function withOtherCases(set: CharSet, asciiOnly: boolean): CharSet {
  caseGroups ??= findCaseGroups();
  const groups = asciiOnly ? caseGroups.map((group) => group.filter((code) => code < 128)) : caseGroups;
  const others = groups.filter((group) => group.some((code) => contains(set, code))).flat();
  return setOf([...rangesOf(set), ...others.map((code): Range => [code, code + 1])]);
}

/** Numbers characters so that two share a number if none of the sets tells them apart. No character gets 0. */
export class Alphabet {
  readonly #sets: readonly CharSet[];
  readonly #bounds: readonly number[];
  readonly #ofAscii = new Uint32Array(128);
  readonly #ofInterval: Uint32Array;
  readonly #ofMembership = new Map<string, number>();

  constructor(sets: ReadonlySet<CharSet>) {
    this.#sets = [...sets];
    this.#bounds = [...Int32Array.from(new Set(this.#sets.flat())).sort()];
    this.#ofInterval = new Uint32Array(this.#bounds.length + 1);
  }

  symbolOf(code: number): number {
    if (code < 128) return (this.#ofAscii[code] ||= this.#classify(code));
    return (this.#ofInterval[rank(this.#bounds, code)] ||= this.#classify(code));
  }

  #classify(code: number): number {
    let membership = "";
    this.#sets.forEach((set, index) => {
      if (contains(set, code)) membership += `${index},`;
    });
    if (!this.#ofMembership.has(membership)) this.#ofMembership.set(membership, this.#ofMembership.size + 1);
    return this.#ofMembership.get(membership)!;
  }
}
