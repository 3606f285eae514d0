import { load, type Recognizer, type ScoredText } from "spanwise";
import { LOWEST_THRESHOLD, type Query, type Reply } from "./messages.ts";

const reply = (message: Reply) => postMessage(message);

const loading = load(undefined, { onProgress: ({ loaded, total }) => reply({ kind: "progress", loaded, total }) });
loading.then(
  () => reply({ kind: "ready" }),
  (error) => reply({ kind: "error", message: error.message }),
);

/** The model's one pass over the current text and types. */
let pass: { key: string; scored: Promise<ScoredText>; controller: AbortController } | undefined;
let newest = 0;

async function score(ner: Recognizer, { text, types }: Query, signal: AbortSignal): Promise<ScoredText> {
  if (types.length > 0) return ner.score(text, { types, threshold: LOWEST_THRESHOLD, signal });
  const entities = await ner.entities(text, { signal });
  return { entities: () => entities };
}

addEventListener("message", async ({ data: query }: MessageEvent<Query>) => {
  const { id, text, types, threshold, nested } = query;
  newest = id;
  const ner = await loading.catch(() => undefined);
  if (!ner || id !== newest) return;

  const key = JSON.stringify([text, types]);
  const reused = pass?.key === key;
  const began = performance.now();
  if (!pass || !reused) {
    pass?.controller.abort();
    const controller = new AbortController();
    pass = { key, controller, scored: score(ner, query, controller.signal) };
  }
  try {
    const scored = await pass.scored;
    if (id !== newest) return;
    const entities = scored.entities({ threshold, nested });
    reply({ kind: "entities", id, entities, milliseconds: performance.now() - began, reused });
  } catch (error) {
    reply({ kind: "error", id, message: (error as Error).message });
  }
});
