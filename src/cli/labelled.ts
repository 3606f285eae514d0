import type { Example, Misfit, Rename } from "../eval/index.ts";
import { parseExamples } from "../eval/parse.ts";
import { misuse, type Values } from "./command.ts";
import { nameOf, readText, refuseDocument } from "./files.ts";
import { choiceOption, ENCODING_OPTION, listOption } from "./options.ts";
import { counted, say } from "./terminal.ts";

/** What `eval` and `train` both take about their files. */
export const DATA_OPTIONS = {
  rename: { value: "OLD=NEW,...", multiple: true, help: "other names for labels, such as PER=person" },
  offsets: { value: "utf16|codepoints", help: "the unit of the file's character offsets (default: codepoints)" },
  ...ENCODING_OPTION,
} as const;

type DataValues = Values<typeof DATA_OPTIONS>;

export async function readExamples(path: string, values: DataValues): Promise<Example[]> {
  const offsets = choiceOption("offsets", values.offsets, ["utf16", "codepoints"]);
  refuseDocument(path);
  return parseExamples(await readText(path, values.encoding), { name: nameOf(path), offsets });
}

export function renameOption(values: DataValues): Rename {
  const pairs = (listOption(values.rename) ?? []).map((item) => {
    const pair = item.split("=").map((name) => name.trim());
    if (pair.length !== 2 || pair.includes("")) throw misuse(`--rename takes OLD=NEW, not "${item}".`);
    return pair;
  });
  return Object.fromEntries(pairs);
}

export function reportMisfits(path: string, misfits: readonly Misfit[], outcome: string): void {
  for (const { line, label, text, reason } of misfits) {
    say(`${nameOf(path)}, line ${line}: the ${label} ${JSON.stringify(text)} does not fit: ${reason}.`);
  }
  if (misfits.length > 0) say(`${counted(misfits.length, "label")} ${outcome}.`);
}
