import { kindOf, SpanwiseError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { colourClass, escapeHtml, renderPassage, STYLES } from "./html.ts";
import type { Marked } from "./markup.ts";

export interface Passage {
  text: string;
  entities: readonly Marked[];
  /** A heading above the text. */
  title?: string;
}

export interface PageOptions {
  title?: string;
}

const PAGE_STYLES = `
:root { color-scheme: light dark; --muted: light-dark(#5b6270, #a3aab8); --rule: light-dark(#e2e4e9, #30343d); }
body {
  max-width: 50rem; margin: 0 auto; padding: 2rem 1.25rem 4rem; font: 1.0625rem/1.5 system-ui, sans-serif;
  color: light-dark(#1b1e24, #e8eaee); background: light-dark(#fff, #14161a); overflow-wrap: anywhere;
}
h1 { margin: 0 0 1rem; font-size: 1.5rem; }
h2 { margin: 0 0 0.25rem; font-size: 0.8125rem; color: var(--muted); }
section { margin-top: 1.25rem; padding-top: 1.25rem; border-top: 1px solid var(--rule); }
fieldset { display: flex; flex-wrap: wrap; gap: 0.5rem; min-width: 0; margin: 0; padding: 0; border: 0; }
legend { margin-bottom: 0.6rem; padding: 0; font-size: 0.875rem; color: var(--muted); }
label {
  display: flex; align-items: center; gap: 0.45rem; padding: 0.3rem 0.7rem; border-radius: 0.5rem; cursor: pointer;
  font-size: 0.875rem; color: var(--spanwise-ink); background: var(--spanwise-fill);
}
label b { font-weight: 650; white-space: pre-wrap; }
input { margin: 0; accent-color: var(--spanwise-ink); }
`;

export function checkPageLength(length: number): void {
  if (length <= LIMITS.pageLength) return;
  throw new SpanwiseError(
    "LIMIT_EXCEEDED",
    `One page holds at most ${LIMITS.pageLength.toLocaleString("en")} characters of text. Render it in parts.`,
  );
}

/** A whole HTML page with a legend. It has no script and loads nothing. */
export function renderPage(passages: Passage | readonly Passage[], options: PageOptions = {}): string {
  const list = [passages].flat();
  for (const passage of list) {
    if (typeof passage?.text !== "string") {
      throw new SpanwiseError(
        "INVALID_INPUT",
        `renderPage takes { text, entities } or a list of them, not ${kindOf(passage)}.`,
      );
    }
  }
  checkPageLength(list.reduce((length, { text }) => length + text.length, 0));

  const indexOf = new Map<string, number>();
  const counts = new Map<string, number>();
  const sections = list.map(({ text, entities, title }) => {
    const passage = renderPassage(text, entities, indexOf);
    for (const { label } of entities) counts.set(label, (counts.get(label) ?? 0) + 1);
    return `<section>${title === undefined ? "" : `<h2>${escapeHtml(String(title))}</h2>`}${passage}</section>`;
  });
  const title = escapeHtml(String(options.title ?? "Entities"));
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${PAGE_STYLES}${STYLES}${[...indexOf.values()].map(hidingRule).join("")}</style>
</head>
<body>
<header>
<h1>${title}</h1>
${legend(indexOf, counts)}
</header>
<main>
${sections.join("\n")}
</main>
</body>
</html>
`;
}

function legend(indexOf: Map<string, number>, counts: Map<string, number>): string {
  if (indexOf.size === 0) return "<p>No entities were found.</p>";
  const boxes = [...indexOf].map(
    ([label, index]) =>
      `<label class="${colourClass(index)}"><input type="checkbox" id="type-${index}" checked>` +
      `<b>${escapeHtml(label)}</b> ${counts.get(label)}</label>`,
  );
  return `<fieldset>\n<legend>Types to highlight, with their counts</legend>\n${boxes.join("\n")}\n</fieldset>`;
}

/** Lets a box of the legend switch its type's highlights off, without a script. */
function hidingRule(index: number): string {
  return `header:has(#type-${index}:not(:checked)) + main [data-index="${index}"] { all: unset; &::after { content: none; } }\n`;
}
