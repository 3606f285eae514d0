// Draws docs/performance.svg from the table of runtimes in docs/performance.md: npx tsx bench/chart.ts

import { readFileSync, writeFileSync } from "node:fs";

const COLOURS: Record<string, string> = {
  "fast, 2 threads": "#0b5cad",
  fast: "#3d8fe0",
  exact: "#9cc5ee",
  "onnxruntime-web int8": "#c98a2b",
  "onnxruntime-web fp32": "#e8c58c",
  "onnxruntime-node": "#8c8c8c",
};
const [WIDTH, LEFT, RIGHT, TOP, BAR, GAP] = [760, 110, 210, 64, 15, 16];

const section = readFileSync("docs/performance.md", "utf8").split("## On every runtime")[1].split("\n## ")[0];
const [header, , ...rows] = section
  .split("\n")
  .filter((line) => line.startsWith("|"))
  .map((line) =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
const groups = rows.map((row) => ({
  runtime: row[0],
  bars: Object.keys(COLOURS)
    .map((name) => ({ name, ratio: Number.parseFloat(row[header.indexOf(name)]) }))
    .filter(({ ratio }) => ratio > 0),
}));
const scale = (WIDTH - LEFT - RIGHT) / Math.max(...groups.flatMap(({ bars }) => bars.map(({ ratio }) => ratio)));

let y = TOP;
const marks = groups.flatMap(({ runtime, bars }) => {
  const top = y;
  y += bars.length * BAR + GAP;
  return [
    `<text x="${LEFT - 10}" y="${top + (bars.length * BAR) / 2 + 4}" text-anchor="end" font-weight="600">${runtime}</text>`,
    ...bars.map(({ name, ratio }, at) => {
      const [width, line] = [Math.round(ratio * scale), top + at * BAR];
      return (
        `<rect x="${LEFT}" y="${line}" width="${width}" height="${BAR - 2}" fill="${COLOURS[name]}"/>` +
        `<text x="${LEFT + width + 6}" y="${line + 11}" font-size="11" stroke="#fff" stroke-width="4" paint-order="stroke">` +
        `${ratio.toFixed(2)}× ${name.startsWith("onnx") ? name : `spanwise ${name}`}</text>`
      );
    }),
  ];
});
const native = Math.round(LEFT + scale);

writeFileSync(
  "docs/performance.svg",
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y}" font-family="system-ui, sans-serif" font-size="13" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="26" font-size="15" font-weight="600">en_core_web_trf: words a second, relative to native spaCy on one thread</text>
<text x="${native}" y="${TOP - 12}" text-anchor="middle" font-size="11">spaCy</text>
<path d="M${native} ${TOP - 8}V${y - 8}" stroke="#222" stroke-dasharray="3 3"/>
${marks.join("\n")}
</svg>
`,
);
