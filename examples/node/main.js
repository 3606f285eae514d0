import { load } from "spanwise";

const ner = await load();
const text = process.argv[2] ?? "Laura Bennett flew to London.";
for (const entity of await ner.entities(text, { types: ["person", "city"] })) {
  console.log(`${entity.label}: ${entity.text}`);
}
