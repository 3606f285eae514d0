"use client";
import { useEffect, useState } from "react";
import { load } from "spanwise";

let loading;

export default function Page() {
  const [text, setText] = useState("Laura Bennett flew to London.");
  const [result, setResult] = useState("Loading the model…");

  useEffect(() => {
    const controller = new AbortController();
    const show = (message) => controller.signal.aborted || setResult(message);
    (loading ??= load())
      .then((ner) => ner.entities(text, { types: ["person", "city"], signal: controller.signal }))
      .then((found) => show(found.map((entity) => `${entity.label}: ${entity.text}`).join("\n")))
      .catch((error) => show(error.message));
    return () => controller.abort();
  }, [text]);

  return (
    <main>
      <label>
        Text <input size={40} value={text} onChange={(event) => setText(event.target.value)} />
      </label>
      <pre aria-live="polite">{result}</pre>
    </main>
  );
}
