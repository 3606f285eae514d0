import { load } from "spanwise";

// Loaded by the first request, since a Worker's start-up may take only a second, and kept for the later ones.
let loading;

export default {
  async fetch(request, _env, context) {
    if (request.method !== "POST")
      return new Response("POST a text, with ?types=a,b for your own types.\n", { status: 405 });
    context.waitUntil((loading ??= load())); // The load goes on even if this client hangs up.
    const ner = await loading;
    const types = new URL(request.url).searchParams.get("types")?.split(",");
    try {
      return Response.json(await ner.entities(await request.text(), { types }));
    } catch (error) {
      if (error.code !== "INVALID_OPTION" && error.code !== "LIMIT_EXCEEDED") throw error;
      return Response.json({ error: error.message }, { status: 400 });
    }
  },
};
