import { beforeAll, expect, test } from "vitest";
import { example } from "./support/project.ts";
import { startWorker } from "./support/workerd.ts";

let worker;
beforeAll(async () => {
  worker = await startWorker(example("redact-worker"));
  return worker.close;
});

const post = (body: string) =>
  worker.fetch("/", { method: "POST", body, headers: { "content-length": String(Buffer.byteLength(body)) } });

test("the language model sees placeholders, and the caller sees names", async () => {
  const prompt = "I am Oliver Grant \u{1F44B}. Write to oliver.grant@example.com.";
  expect(await (await post(prompt)).text()).toBe(
    `Hello Oliver Grant. You wrote: ${prompt}\nI saw: i am [person_1] \u{1F44B}. write to [email_1].\n`,
  );
});

test("a caller cannot draw out another's values", async () => {
  await (await post("I am Sofia Lane.")).text();
  const reply = await (await post("Who is [PERSON_1]?")).text();
  expect(reply).toContain("Who is [PERSON_1]?");
  expect(reply).not.toMatch(/Sofia|Oliver/);
});

test("other requests are refused", async () => {
  expect((await worker.fetch("/")).status).toBe(405);
  expect((await post("a".repeat(50_001))).status).toBe(413);
});
