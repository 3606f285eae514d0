import type { ByteFile } from "../../bytes.ts";
import { invalidModel } from "../../errors.ts";
import { isRecord, readText } from "../files.ts";

/** A section's subsections, and its values as they are written. */
type Section = Map<string, Section | string>;

const REFERENCE = /\$\{([^${}]+)\}/g;
const MAX_DEPTH = 32;
/** Characters that may be resolved, since references can multiply. A real config has 6,000. */
const BUDGET = 2 ** 22;

function parseSections(text: string, file: string): Section {
  const root: Section = new Map();
  let section: Section | undefined;
  let last: { key: string; indent: number } | undefined;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const content = line.trim();
    if (content === "" || content.startsWith("#") || content.startsWith(";")) continue;
    const indent = line.length - line.trimStart().length;
    const separator = content.search(/[=:]/);
    if (section && last && indent > last.indent) {
      section.set(last.key, `${section.get(last.key)}\n${content}`);
    } else if (content.startsWith("[") && content.endsWith("]")) {
      section = content.slice(1, -1).split(".").reduce(subsection, root);
      last = undefined;
    } else if (section && separator > 0) {
      last = { key: content.slice(0, separator).trim(), indent };
      section.set(last.key, content.slice(separator + 1).trim());
    } else {
      throw invalidModel(file, `line ${index + 1} is neither a section nor a setting`);
    }
  }
  return root;
}

function subsection(parent: Section, name: string): Section {
  const known = parent.get(name);
  const section = known instanceof Map ? known : new Map();
  parent.set(name, section);
  return section;
}

/** What is not JSON is a bare string, as it is to spaCy. */
function parseValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Reads the named top-level sections of a config.cfg, with `${a.b}` and `${a:b}` filled in. */
export async function readConfig<Name extends string>(
  file: ByteFile,
  names: readonly Name[],
): Promise<Record<Name, Record<string, unknown>>> {
  const root = parseSections(await readText(file), file.name);
  let budget = BUDGET;

  function find(path: string): Section | string {
    let item: Section | string | undefined = root;
    for (const name of path.split(/[.:]/)) item = item instanceof Map ? item.get(name) : undefined;
    if (item === undefined) throw invalidModel(file.name, `it lacks ${JSON.stringify(path)}`);
    return item;
  }

  function resolve(item: Section | string, depth: number): unknown {
    budget -= 1 + (typeof item === "string" ? item.length : [...item.keys()].join().length);
    if (budget < 0 || depth > MAX_DEPTH) throw invalidModel(file.name, "its references never end");
    if (typeof item !== "string") {
      return Object.fromEntries([...item].map(([key, value]) => [key, resolve(value, depth + 1)]));
    }
    const filled = item.replace(REFERENCE, (_, path: string) => {
      const json = stringify(resolve(find(path), depth + 1));
      budget -= json.length;
      return json;
    });
    return parseValue(filled);
  }

  function stringify(value: unknown): string {
    try {
      return JSON.stringify(value);
    } catch (error) {
      throw invalidModel(file.name, "a value is nested too deeply", error);
    }
  }

  const sections = names.map((name) => {
    const section = resolve(find(name), 0);
    if (!isRecord(section)) throw invalidModel(file.name, `it lacks [${name}]`);
    return [name, section];
  });
  return Object.fromEntries(sections);
}
