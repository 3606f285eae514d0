export interface Range {
  start: number;
  end: number;
}

/** A stretch of text to hide. The label is in the form that placeholders use. */
export interface Finding extends Range {
  label: string;
}

export function* rangesOf(pattern: RegExp, text: string): Generator<Range> {
  for (const match of text.matchAll(pattern)) {
    if (match[0] !== "") yield { start: match.index, end: match.index + match[0].length };
  }
}

/**
 * Joins findings that overlap, so that no part of any shows. The longest gives the label, or of equals the first.
 * The result is in order, and never cuts a surrogate pair or takes an accent off its letter.
 */
export function mergeFindings(text: string, findings: readonly Finding[]): Finding[] {
  const ranked = findings.map((finding, rank) => ({ ...widen(text, finding), rank }));
  const merged: Finding[] = [];
  let best = { length: 0, rank: 0 };
  for (const { start, end, label, rank } of ranked.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    const length = end - start;
    if (!last || start >= last.end) {
      merged.push({ start, end, label });
      best = { length, rank };
      continue;
    }
    last.end = Math.max(last.end, end);
    if (length > best.length || (length === best.length && rank < best.rank)) {
      last.label = label;
      best = { length, rank };
    }
  }
  return merged;
}

const MARKS = /\p{M}{0,32}/uy;

function widen(text: string, { start, end, label }: Finding): Finding {
  const cutsPair = (at: number) => at > 0 && text.codePointAt(at - 1)! > 0xffff;
  MARKS.lastIndex = cutsPair(end) ? end + 1 : end;
  MARKS.test(text);
  return { start: cutsPair(start) ? start - 1 : start, end: MARKS.lastIndex, label };
}
