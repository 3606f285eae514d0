import { SpanwiseError } from "../errors.ts";
import { checkOptions, type OptionName } from "../recognizer/checks.ts";

/** `checkOptions`, for a function that also has options of its own and checks their values itself. */
export function checkOptionsWith(options: unknown, own: readonly string[], common: readonly OptionName[]): void {
  const names = [...own, ...common];
  const entries = typeof options === "object" && options !== null ? Object.entries(options) : undefined;
  const unknown = entries?.find(([name, value]) => value !== undefined && !names.includes(name));
  if (!entries || unknown) {
    const finding = unknown ? `"${unknown[0]}" is not an option` : "Options must be an object";
    throw new SpanwiseError("INVALID_OPTION", `${finding}. The options are ${names.join(", ")}.`);
  }
  checkOptions(Object.fromEntries(entries.filter(([name]) => !own.includes(name))), common);
}
