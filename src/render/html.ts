import { markup, type Marked } from "./markup.ts";

/** OKLCH hues, ordered so that the first few lie far apart. */
const HUES = [255, 75, 155, 350, 300, 200, 35, 120, 228, 325, 97, 178];

/** The class that colours the label at this place in a list of labels. */
export const colourClass = (index: number): string => `spanwise-${index % HUES.length}`;

/**
 * Controls are written as references too: a parser would turn a bare carriage return into a line feed, and a
 * terminal that shows the file would obey an escape. HTML has no way to write NUL, which becomes U+FFFD.
 */
export function escapeHtml(text: string): string {
  // oxlint-disable-next-line no-control-regex
  return text.replace(/[&<>"'\0-\x08\x0b-\x1f]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export interface FragmentOptions {
  /** Labels get their colours in this order, so that a label keeps its colour from one text to the next. */
  labels?: readonly string[];
}

/** One element that holds the text, with a `<mark>` around each entity. It needs `STYLES`. */
export function renderEntities(text: string, entities: readonly Marked[], options: FragmentOptions = {}): string {
  return renderPassage(text, entities, new Map([...new Set(options.labels)].map((label, index) => [label, index])));
}

/** Labels that `indexOf` lacks are added to it. */
export function renderPassage(text: string, entities: readonly Marked[], indexOf: Map<string, number>): string {
  let html = '<div class="spanwise-text" dir="auto">';
  for (const part of markup(text, entities)) {
    if ("text" in part) {
      html += escapeHtml(part.text);
    } else if ("close" in part) {
      html += "</mark>";
    } else {
      const { label, score } = part.open;
      if (!indexOf.has(label)) indexOf.set(label, indexOf.size);
      const title = score === undefined ? "" : ` title="Score ${score.toFixed(2)}"`;
      const index = indexOf.get(label)!;
      html += `<mark class="${colourClass(index)}" data-index="${index}" data-label="${escapeHtml(label)}"${title}>`;
    }
  }
  return `${html}</div>`;
}

/**
 * Follows the page's `color-scheme`. The label is generated content, so copying the passage gives the bare text,
 * while screen readers still announce it.
 */
export const STYLES = `
.spanwise-text { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 2; }
.spanwise-text mark {
  color: inherit; background: var(--spanwise-fill, #8884); box-shadow: inset 0 -2px var(--spanwise-line);
  padding: 0.15em 0.3em; border-radius: 0.3em; -webkit-box-decoration-break: clone; box-decoration-break: clone;
  print-color-adjust: exact;
}
.spanwise-text mark mark { padding-block: 0; }
.spanwise-text mark::after {
  content: attr(data-label); unicode-bidi: isolate; margin-inline-start: 0.5em; vertical-align: 0.1em;
  font: 650 0.7em/1.2 system-ui, sans-serif; letter-spacing: 0.02em; color: var(--spanwise-ink);
}
${HUES.map((hue, index) => `.${colourClass(index)} { --spanwise-hue: ${hue}; }`).join("\n")}
${HUES.map((_, index) => `.${colourClass(index)}`).join(", ")} {
  --spanwise-fill: light-dark(oklch(0.94 0.05 var(--spanwise-hue)), oklch(0.33 0.06 var(--spanwise-hue)));
  --spanwise-line: light-dark(oklch(0.74 0.12 var(--spanwise-hue)), oklch(0.6 0.11 var(--spanwise-hue)));
  --spanwise-ink: light-dark(oklch(0.42 0.1 var(--spanwise-hue)), oklch(0.86 0.09 var(--spanwise-hue)));
}
`;
