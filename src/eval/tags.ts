import type { Label } from "./example.ts";

const TAG = /^(?:O|([BILUES])[-_](\S.*))$/i;

export const isTag = (text: unknown): text is string => typeof text === "string" && TAG.test(text);

/** The ranges of words that tags mark, in any of IOB1, IOB2, BILUO and BIOES. */
export function rangesOfTags(tags: readonly string[]): Label[] {
  const ranges: Label[] = [];
  let open: Label | undefined;
  for (const [at, tag] of tags.entries()) {
    const [, move = "O", label] = TAG.exec(tag)!;
    if (open && open.label === label && /[ILE]/i.test(move)) open.end++;
    else if (label) ranges.push((open = { start: at, end: at + 1, label }));
    if (!/[BI]/i.test(move)) open = undefined;
  }
  return ranges;
}
