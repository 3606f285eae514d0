import { markup } from "../../render/markup.ts";
import type { Entity } from "../../types.ts";
import { printable } from "../terminal.ts";

/** Red, green, yellow, blue, magenta and cyan: each terminal theme keeps these legible. */
const COLOURS = ["31", "32", "33", "34", "35", "36"];
const DIM = "2";

/** By name, so that a type has the same colour in every run. */
function colourOf(label: string): string {
  const hash = [...label.toUpperCase()].reduce((sum, letter) => (sum * 33 + letter.codePointAt(0)!) % 65521, 0);
  return COLOURS[hash % COLOURS.length];
}

/** The text with each entity as `[Tim Cook](PERSON)`. */
export function prettyText(text: string, entities: readonly Entity[], colour: boolean, caption?: string): string {
  const paint = (style: string | undefined, part: string) =>
    colour && style ? `\x1b[${style}m${printable(part)}\x1b[0m` : printable(part);
  const styles: string[] = [];
  let pretty = caption === undefined ? "" : `${paint(DIM, caption)}\n`;
  for (const part of markup(text, entities)) {
    if ("text" in part) {
      pretty += paint(styles.at(-1), part.text);
    } else if ("open" in part) {
      styles.push(`1;${colourOf(part.open.label)}`);
      pretty += paint(DIM, "[");
    } else {
      const { label, score } = part.close;
      styles.pop();
      pretty += paint(DIM, "](") + paint(colourOf(label), label);
      pretty += paint(DIM, score === undefined ? ")" : ` ${score.toFixed(2)})`);
    }
  }
  return pretty.endsWith("\n") ? pretty : `${pretty}\n`;
}
