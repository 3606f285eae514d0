// What every runtime runs, from the installed package. It only reports; runtimes.test.ts judges.
import { load, SpanwiseError } from "spanwise";
import { createRedactor } from "spanwise/redact";
import { renderEntities } from "spanwise/render";

const TEXT = "\u{1F389}\u{1F389} Laura Bennett flew to London, and Laura Bennett loved it.";
const LONG = "The meeting went on and nothing was decided. ".repeat(60) + "Then Helen Carter left for Madrid.";
const types = ["person", "city"];

const codeOf = (call) =>
  call.then(
    () => "no error",
    (error) => (error instanceof SpanwiseError ? error.code : String(error)),
  );

async function builtin(threads) {
  const progress = [];
  const ner = await load(undefined, { threads, onProgress: (each) => progress.push(each) });
  const redactor = createRedactor(ner, { types });
  const redacted = await redactor.redact(TEXT);
  const open = await ner.entities(TEXT, { types });
  const report = {
    open,
    long: await ner.entities(LONG, { types }),
    fixed: await ner.entities(TEXT),
    redacted,
    restored: redactor.restore(redacted),
    html: renderEntities(
      TEXT,
      open.map(({ start, end, label }) => ({ start, end, label })),
    ),
    progressEnds: progress.at(-1).loaded === progress.at(-1).total,
    errors: [await codeOf(ner.entities(42)), await codeOf(ner.entities(LONG, { signal: AbortSignal.abort() }))],
  };
  ner.dispose();
  return report;
}

async function spacy({ source, texts }, threads) {
  const ner = await load(source, { threads });
  const results = [];
  for await (const found of ner.pipe(texts, { offsets: "codepoints" })) {
    results.push(found.map(({ start, end, label }) => [start, end, label]));
  }
  ner.dispose();
  return results;
}

/** `models` maps a name to a source and its texts. */
export async function runSuite({ models, threads, absent }) {
  const globals = new Set(Reflect.ownKeys(globalThis));
  const report = { builtin: await builtin(threads), models: {} };
  report.newGlobals = Reflect.ownKeys(globalThis)
    .filter((key) => !globals.has(key))
    .map(String);
  for (const [name, model] of Object.entries(models)) report.models[name] = await spacy(model, threads);
  report.absent = await codeOf(load(absent));
  return report;
}
