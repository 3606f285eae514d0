import { invalidLine, labelsOverWords, type Example } from "./example.ts";
import { isTag, rangesOfTags } from "./tags.ts";

interface Row {
  cells: string[];
  line: number;
}

/** A word and its tag on each line, in any two columns, with an empty line after each sentence. */
export function parseConll(lines: readonly string[], file: string): Example[] {
  const sentences = sentencesOf(lines);
  const rows = sentences.flat();
  if (rows.length === 0) return [];
  const mostly = (holds: (row: Row) => boolean) => rows.filter(holds).length * 2 > rows.length;
  const columns = [...rows[rows.length >> 1].cells.keys()];

  // CoNLL-2003 has chunk tags too, before the entity tags.
  const tags = columns.findLast((column) => mostly((row) => isTag(row.cells[column])));
  const counts = (column: number) =>
    sentences.every((sentence) => sentence.every((row, at) => Number(row.cells[column]) === at + 1));
  const words = columns.find((column) => column !== tags && !(columns.length > 2 && counts(column)));
  if (tags === undefined || words === undefined) {
    const expected = "a JSON record, or a word and a tag (O, B-TYPE, I-TYPE) with a tab or spaces between them";
    throw invalidLine(file, rows[0].line, `expected ${expected}`);
  }

  return sentences.map((sentence) => {
    for (const { cells, line } of sentence) {
      if (cells.length !== columns.length) {
        throw invalidLine(file, line, `it has ${cells.length} columns, where other lines have ${columns.length}`);
      }
      if (!isTag(cells[tags])) throw invalidLine(file, line, `"${cells[tags]}" is not a tag (O, B-TYPE, I-TYPE)`);
    }
    const input = sentence.map((row) => row.cells[words]);
    const ranges = rangesOfTags(sentence.map((row) => row.cells[tags]));
    return { input, spans: labelsOverWords(input, ranges), line: sentence[0].line };
  });
}

function sentencesOf(lines: readonly string[]): Row[][] {
  const sentences: Row[][] = [[]];
  for (const [index, line] of lines.entries()) {
    const text = line.trim();
    const cells = text.split(text.includes("\t") ? /[ \t]*\t[ \t]*/ : / +/);
    // "#" is also a word, and so is a hashtag: then a tag follows.
    const isComment = /^# [\w ]+ = /.test(text) || (text.startsWith("#") && !cells.some(isTag));
    if (text === "" || cells.includes("-DOCSTART-")) sentences.push([]);
    else if (!isComment) sentences.at(-1)!.push({ cells, line: index + 1 });
  }
  return sentences.filter((sentence) => sentence.length > 0);
}
