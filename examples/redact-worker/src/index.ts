import { load, type Recognizer } from "spanwise";
import { createRedactor } from "spanwise/redact";
import { askLlm } from "./mock-llm.ts";

const MOST_BYTES = 50_000;

let model: Promise<Recognizer> | undefined;

export default {
  async fetch(request: Request): Promise<Response> {
    if (request.method !== "POST")
      return new Response("POST a prompt as text.\n", { status: 405, headers: { allow: "POST" } });
    // Without a declared length, a body could fill the isolate's memory before it was refused.
    const length = request.headers.get("content-length");
    if (length === null) return new Response("Send a Content-Length.\n", { status: 411 });
    if (Number(length) > MOST_BYTES) return new Response(`Send at most ${MOST_BYTES} bytes.\n`, { status: 413 });

    model ??= load().catch((error) => {
      model = undefined;
      throw error;
    });
    // The model is shared, but never the redactor: it would put one caller's names into another's reply.
    const redactor = createRedactor(await model);
    const answer = await askLlm(await redactor.redact(await request.text()));

    const restored = answer
      .body!.pipeThrough(new TextDecoderStream())
      .pipeThrough(redactor.restoreStream())
      .pipeThrough(new TextEncoderStream());
    return new Response(restored, {
      headers: { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" },
    });
  },
};
