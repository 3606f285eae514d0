// Controls other than tab and line ends, and the marks that reorder what a terminal shows.
// oxlint-disable-next-line no-control-regex
const UNPRINTABLE = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)/g;

/** Spells out whatever a terminal would obey instead of showing. The spelling is also valid inside a JSON string. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export const CLEAR_LINE = "\r\x1b[K";

export const canRedraw = (): boolean => process.stderr.isTTY && process.env.TERM !== "dumb";

/** Writes a line to standard error, in place of any progress line. */
export function say(message: string): void {
  process.stderr.write(`${canRedraw() ? CLEAR_LINE : ""}${printable(message)}\n`);
}

export function stdoutHasColour(): boolean {
  const { FORCE_COLOR, NO_COLOR, TERM } = process.env;
  if (FORCE_COLOR) return FORCE_COLOR !== "0";
  return process.stdout.isTTY && !NO_COLOR && TERM !== "dumb";
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
