/**
 * Stands in for a language model's streaming API. It greets the first person and quotes its prompt, five bytes at a
 * time, which cuts placeholders in two as real tokens do.
 */
export async function askLlm(prompt: string): Promise<Response> {
  const name = /\[PERSON_\d+\]/.exec(prompt)?.[0] ?? "there";
  // Placeholders in lower case are not restored, so this line shows what the model was given.
  const reply = new TextEncoder().encode(`Hello ${name}. You wrote: ${prompt}\nI saw: ${prompt.toLowerCase()}\n`);
  let sent = 0;
  return new Response(
    new ReadableStream({
      pull(controller) {
        if (sent < reply.length) controller.enqueue(reply.slice(sent, (sent += 5)));
        else controller.close();
      },
    }),
  );
}
