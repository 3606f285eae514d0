import type { Answer, Contender, Host, Request, Spec } from "../harness/protocol.ts";
import { startOnnxRuntime } from "./onnxruntime.ts";
import { startEncoder, startPipeline } from "./spanwise.ts";

const FIRST_TEXT = "Maria Okafor joined Siemens in Munich last April.";

function start(spec: Spec, host: Host): Promise<Contender> {
  if (spec.engine === "spanwise") return startPipeline(spec, host);
  if (spec.engine === "spanwise-encoder") return startEncoder(spec, host);
  if (spec.engine === "spacy") throw new Error("spaCy runs in Python.");
  return startOnnxRuntime(spec, host);
}

export async function serve(harness: string, host: Host, peakBytes?: () => number): Promise<void> {
  let contender: Contender = {};
  async function handle(request: Request): Promise<Answer | undefined> {
    switch (request.kind) {
      case "load":
        contender = await start(request.spec, host);
        return contender.tag ? { entities: (await contender.tag([FIRST_TEXT])).entities } : {};
      case "tag":
        return contender.tag?.(request.texts);
      case "encode":
        return void (await contender.encode?.(Array.from({ length: request.pieces }, (_, at) => 1000 + 37 * at)));
      default:
        return { ...contender.report?.(), peakBytes: peakBytes?.() };
    }
  }

  for (let answer: Answer = {}; ;) {
    const response = await fetch(harness, { method: "POST", body: JSON.stringify(answer) });
    // The harness ends a long wait with no request, before a client can time out.
    if (response.status === 204) {
      answer = {};
      continue;
    }
    const request: Request = await response.json();
    const began = performance.now();
    const result = await handle(request).catch((error: Error) => ({ error: error.stack ?? String(error) }));
    answer = { milliseconds: performance.now() - began, ...result };
  }
}
