import { load } from "spanwise";

// A top-level await here would lose the messages that arrive while the model loads.
const loading = load();

onmessage = async ({ data: text }) => {
  try {
    const found = await (await loading).entities(text, { types: ["person", "city"] });
    postMessage({ text, result: found.map((entity) => `${entity.label}: ${entity.text}`).join("\n") });
  } catch (error) {
    postMessage({ text, result: error.message });
  }
};
