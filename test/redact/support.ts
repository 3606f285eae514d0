import type { Recognizer } from "../../src/types.ts";

/** A model that finds the first mention of each listed name, and misses all others. */
export function modelOf(names: Record<string, string>): Recognizer {
  const entities = async (text) =>
    Object.entries(names)
      .map(([name, label]) => ({ text: name, label, start: text.indexOf(name), end: text.indexOf(name) + name.length }))
      .filter(({ start }) => start >= 0);
  return { name: "fake", labels: [...new Set(Object.values(names))], openTypes: false, entities } as Recognizer;
}

export async function throughStream(stream: TransformStream<string, string>, chunks: string[]) {
  let joined = "";
  for await (const chunk of ReadableStream.from(chunks).pipeThrough(stream)) joined += chunk;
  return joined;
}
