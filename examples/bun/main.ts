import { load } from "spanwise";

using ner = await load();
const texts = ["Laura Bennett flew to London.", "Nothing happened."];
for await (const found of ner.pipe(texts, { types: ["person", "city"] })) {
  for (const { label, text } of found) console.log(`${label}: ${text}`);
}
