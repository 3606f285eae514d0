// How time, memory and the event loop fare as the work grows. This runs in the benchmark's own process.

import { setTimeout as sleep } from "node:timers/promises";
import { sharedDevice } from "../../src/backend/index.ts";
import { load, type Recognizer } from "../../src/index.ts";
import { converted } from "../harness/prepare.ts";
import { megabytes, printTable, times } from "../harness/print.ts";
import { readDocuments, type Settings } from "../harness/race.ts";

const RUNS: Record<string, string> = {
  "!": "!".repeat(100_000),
  "(": "(".repeat(100_000),
  emoji: "\u{1F389}".repeat(100_000),
  "k:": "k:".repeat(50_000),
  "ab.": `${"ab.".repeat(33_333)}!`,
  q: "q".repeat(100_000),
  "a URL's tail": `https://example.com/a?b=${"\u2605".repeat(100_000)}`,
};

async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

function prose(words: number): string {
  const all = readDocuments().flatMap(({ text }) => text.split(" "));
  return Array.from({ length: words }, (_, at) => all[at % all.length]).join(" ");
}

/** The short text runs before and after the long one, ten times in all, so both see the same machine. */
async function tenfold(ner: Recognizer, part: string): Promise<string> {
  const fiveTimes = () =>
    timed(async () => {
      for (let round = 0; round < 5; round++) await ner.entities(part);
    });
  await ner.entities(part);
  const before = await fiveTimes();
  const long = await timed(() =>
    ner.entities(
      Array(10)
        .fill(part)
        .join(/\s/.test(part) ? " " : ""),
    ),
  );
  return times((10 * long) / (before + (await fiveTimes())));
}

export async function length(): Promise<void> {
  const trf = await load(converted("en_core_web_trf", "exact"), { threads: 1 });
  const builtin = await load(undefined, { threads: 1 });
  const rows = [
    { text: "prose, en_core_web_trf", "tokenize, ms": "", "ten times as long": await tenfold(trf, prose(250)) },
  ];
  for (const [text, run] of Object.entries({ prose: prose(3000), ...RUNS })) {
    const tokenizing = await timed(() => trf.tokenize(run));
    rows.push({
      text,
      "tokenize, ms": tokenizing.toFixed(0),
      "ten times as long": await tenfold(builtin, run.slice(0, 1000)),
    });
  }
  printTable(
    "Tokenizing 100,000 in a row, and tagging ten times the text (with the built-in model unless named)",
    rows,
  );
}

/** Runs a long document for `seconds` or to its end, beside a timer, and then aborts it. */
async function responsiveness(ner: Recognizer, seconds: number, types?: string[]) {
  const controller = new AbortController();
  const text = prose(100_000);
  let isRunning = true;
  let latest = 0;
  const ticking = (async () => {
    while (isRunning) latest = Math.max(latest, (await timed(() => sleep(10))) - 10);
  })();
  const tagging = ner.entities(text, { types, signal: controller.signal }).then(
    () => "finished",
    (error) => error.code,
  );
  await Promise.race([tagging, sleep(1000 * seconds, undefined, { ref: false })]);
  const aborting = await timed(() => (controller.abort(), tagging));
  isRunning = false;
  await ticking;
  const afterwards = await ner.entities("Tim Cook visited Paris.");
  return {
    "latest timer, ms": latest,
    outcome: await tagging,
    "abort, ms": aborting,
    "entities afterwards": afterwards.length,
  };
}

export async function eventLoop(): Promise<void> {
  const rows = [];
  for (const [model, source, seconds, types] of [
    ["en_core_web_trf exact", converted("en_core_web_trf", "exact"), 15],
    ["en_core_web_trf fast", converted("en_core_web_trf", "fast"), 15],
    ["en_core_web_sm", converted("en_core_web_sm", "exact"), 15],
    ["built-in, 2 types", undefined, 15, ["person", "city"]],
  ] as [string, string | undefined, number, string[]?][]) {
    const ner = await load(source, { threads: 1 });
    rows.push({ model, ...(await responsiveness(ner, seconds, types)) });
    ner.dispose();
  }
  printTable("A 100,000-word document on one thread, aborted after 15 s", rows);
}

async function memoryNow(): Promise<Record<"heap" | "wasm" | "resident", number>> {
  await sleep(100);
  globalThis.gc?.();
  const { heapUsed, rss } = process.memoryUsage();
  return { heap: heapUsed, wasm: (await sharedDevice()).heap.bytes.length, resident: rss };
}

export async function memory({ model: source }: Settings): Promise<void> {
  const readings: [string, Awaited<ReturnType<typeof memoryNow>>][] = [];
  const ner = await load(source);
  for (let call = 1; call <= 20_000; call++) {
    const types = ner.openTypes && call % 10 === 0 ? [`kind of thing ${call}`] : undefined;
    await ner.entities(`Ticket ${call} from user_${call.toString(36)}x in Leeds.`, { types });
    if (call === 1000 || call === 20_000) readings.push([`${call} calls`, await memoryNow()]);
  }
  ner.dispose();
  for (let round = 1; round <= 10; round++) {
    const again = await load(source);
    await again.entities("Tim Cook visited Paris.");
    again.dispose();
    if (round === 2 || round === 10) readings.push([`${round} more loads`, await memoryNow()]);
  }
  const inUse = ({ heap, wasm }: (typeof readings)[0][1]): number => heap + wasm;
  printTable(
    `Memory of ${ner.name}`,
    readings.map(([after, reading]) => ({
      after,
      heap: megabytes(reading.heap),
      wasm: megabytes(reading.wasm),
      resident: megabytes(reading.resident),
      "heap and wasm, to the first": times(inUse(reading) / inUse(readings[0][1])),
    })),
  );
}
