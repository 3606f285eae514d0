import type { Answer } from "./protocol.ts";

export const times = (ratio: number | undefined): string =>
  ratio && Number.isFinite(ratio) ? `${ratio.toFixed(2)}×` : "";
export const megabytes = (bytes: number | undefined): string => (bytes ? `${Math.round(bytes / 1e6)} MB` : "");

/** As Markdown. */
export function printTable(title: string, rows: Record<string, string | number>[]): void {
  if (rows.length === 0) return;
  const cell = (value: string | number): string =>
    typeof value === "number" ? Math.round(value).toLocaleString("en") : value;
  const lines = [Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(cell))];
  const widths = lines[0].map((_, column) => Math.max(3, ...lines.map((line) => line[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width, column) => (column ? ":" : "-").padStart(width, "-")),
  );
  const pad = (text: string, column: number): string =>
    column ? text.padStart(widths[column]) : text.padEnd(widths[column]);
  console.log(`\n${title}\n\n${lines.map((line) => `| ${line.map(pad).join(" | ")} |`).join("\n")}`);
}

export function printProfile(name: string, profile: Answer["profile"] = []): void {
  const total = profile.reduce((sum, [, { milliseconds }]) => sum + milliseconds, 0);
  printTable(
    `Operators of ${name}`,
    profile
      .toSorted(([, a], [, b]) => b.milliseconds - a.milliseconds)
      .map(([operator, { calls, milliseconds }]) => ({
        operator,
        calls,
        ms: milliseconds,
        share: `${((100 * milliseconds) / total).toFixed(1)}%`,
      })),
  );
}
