/** What English does with names: which shorter forms stand for one, and which are ordinary words too. */

const wordSet = (words: string) => new Set(words.toUpperCase().split(/\s+/));

/** Names and acronyms that are far more often something else in lower case. */
const EVERYDAY = wordSet(`
  a all am an and are art as at ate bank be best bill black box brown but buy by call can case chance chase city day
  do for free from go good grant green has he her here hi his home hope how if in is it just key king lane last law
  left link long love low man march mark may me meet more my new next nice no not now of ok old on one or our out page
  park pay post price read reading rich see she short should small so soon state still story sue team than that the
  then they this time to top two up us was way we well west what when white who why will win with word work yes you
  young`);

/** Words of a person's name that do not identify anyone. */
const TITLES = wordSet(`
  mr mrs ms mx miss dr prof professor sir dame lord lady madam president senator judge captain rev st saint jr sr ii
  iii iv phd md esq dear hi hello thanks the a an of and for to in on at from with de del della di da do dos du la le
  van von der den ter bin ibn al el`);

const COMPANY_FORM =
  /,? (?:& )?(?:inc|incorporated|corp|corporation|co|company|ltd|limited|llc|llp|lp|plc|gmbh|ag|s\.?a|b\.?v|n\.?v|pty|group|holdings)\.?$/i;

const PEOPLE =
  /(?:^|_)(?:PER|PERSON|PERSONS|PEOPLE|SURNAME|PATIENT|CUSTOMER|CLIENT|EMPLOYEE|DOCTOR|AUTHOR|STUDENT|WITNESS|APPLICANT)(?:_NAME)?$|^(?:FULL_)?NAME$/;

export const isEverydayWord = (upperCase: string): boolean => EVERYDAY.has(upperCase);

/** "Grant" for the person Oliver Grant, and "Harbor Tools" for Harbor Tools Inc. */
export function shortForms(value: string, label: string): string[] {
  if (PEOPLE.test(label)) {
    const words = value.match(/[\p{L}\p{M}]+(?:['’]\p{Lu}[\p{L}\p{M}]*)?/gu) ?? [];
    // In a name with capitals, a word without one is a particle, or was caught with the name by mistake.
    const named = words.filter((word) => /\p{Lu}/u.test(word) || !/\p{Lu}/u.test(value));
    return named.filter((word) => word.length > 1 && !TITLES.has(word.toUpperCase()));
  }
  const bare = value.replace(COMPANY_FORM, "").replace(COMPANY_FORM, "");
  return bare !== value && bare.length > 1 && !TITLES.has(bare.toUpperCase()) ? [bare] : [];
}

const NOT_FILLER = String.raw`[^\s,;\p{Extended_Pictographic}\p{Emoji_Modifier}\u200d\ufe0f]`;
const WITHOUT_FILLER = new RegExp(`${NOT_FILLER}(?:.*${NOT_FILLER})?`, "su");

/** The part of an entity that is the name, without the article, possessive or emoji that a model may include. */
export function nameWithin(entity: string): { from: number; to: number } {
  const core = WITHOUT_FILLER.exec(entity);
  if (!core) return { from: 0, to: entity.trimEnd().length };
  const article = /^the\s+/.exec(core[0])?.[0] ?? "";
  return { from: core.index + article.length, to: core.index + core[0].replace(/(?<=\S)['’]s$/, "").length };
}
