import { load } from "spanwise";

const input = document.querySelector("input");
const output = document.querySelector("pre");
const ner = await load(undefined, {
  onProgress: ({ loaded, total }) => (output.textContent = `Loading the model… ${Math.round((100 * loaded) / total)}%`),
});

async function show() {
  const found = await ner.entities(input.value, { types: ["person", "city"] });
  output.textContent = found.map(({ label, text }) => `${label}: ${text}`).join("\n");
}
input.onchange = show;
await show();
