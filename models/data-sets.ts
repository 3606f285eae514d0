import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { textOf } from "../src/eval/example.ts";
import { parseExamples, type Example, type Label } from "../src/eval/index.ts";

export const readExamples = (path: string): Example[] =>
  parseExamples(gunzipSync(readFileSync(path)).toString(), { name: path });

/** Documents with en_core_web_trf's entities as their labels. */
export function readTeacherAnswers(path: string): Example[] {
  const lines = readFileSync(path, "utf8").trim().split("\n");
  const records = lines.map((line) => JSON.parse(line)).map(({ text, trf }) => JSON.stringify({ text, spans: trf }));
  return parseExamples(records.join("\n"), { name: path });
}

/** Consecutive sentences, joined into documents of at least `size` words. */
export function joined(sentences: readonly Example[], size: number): Example[] {
  const documents: { input: string[]; spans: Label[] }[] = [];
  for (const { input, spans } of sentences) {
    if ((documents.at(-1)?.input.length ?? size) >= size) documents.push({ input: [], spans: [] });
    const document = documents.at(-1)!;
    const shift = document.input.length === 0 ? 0 : textOf(document.input).length + 1;
    document.spans.push(...spans.map(({ start, end, label }) => ({ start: start + shift, end: end + shift, label })));
    document.input.push(...input);
  }
  return documents;
}
