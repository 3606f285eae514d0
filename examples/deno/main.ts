import { load, type Entity } from "spanwise";

using ner = await load();
const found: Entity[] = await ner.entities(Deno.args[0] ?? "Laura Bennett flew to London.", {
  types: ["person", "city"],
});
console.log(found.map(({ label, text }) => `${label}: ${text}`).join("\n"));
