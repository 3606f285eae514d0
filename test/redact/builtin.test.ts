import { beforeAll, expect, test } from "vitest";
import { load } from "../../src/index.ts";
import { createRedactor } from "../../src/redact/index.ts";

let ner;
beforeAll(async () => {
  ner = await load();
  return () => ner.dispose();
});

test("people keep their placeholders across a saved map", async () => {
  const first = createRedactor(ner);
  expect(await first.redact("Oliver Grant paid Sofia Lane. Oliver Grant left.")).toBe(
    "[PERSON_1] paid [PERSON_2]. [PERSON_1] left.",
  );
  const second = createRedactor(ner, { map: JSON.parse(JSON.stringify(first)) });
  expect(await second.redact("From: Sofia Lane\nPlease ask Daniel Price.")).toBe(
    "From: [PERSON_2]\nPlease ask [PERSON_3].",
  );
});

test("the end of a long text is read", async () => {
  const text = `${"The meeting went on and nothing was decided. ".repeat(400)}Then Helen Carter left for Madrid.`;
  expect(await createRedactor(ner).redact(text)).not.toMatch(/Helen|Carter|Madrid/);
});

test.each([
  ["Send it to Anna Reed Clinic today.", ["Reed Clinic", "Anna Reed"], /^Send it to \[\w+\] today\.$/],
  ["Write to anna.reed@example.com.", ["reed"], /^Write to \[EMAIL_1\]\.$/],
  [
    "The form says [PERSON_1], but Grace Palmer signed it.",
    [],
    /^The form says \[\w+\], but \[PERSON_1\] signed it\.$/,
  ],
])("%j is hidden and restored", async (text, terms, shape) => {
  const redactor = createRedactor(ner, { terms });
  const safe = await redactor.redact(text);
  expect(safe).toMatch(shape);
  expect(redactor.restore(safe)).toBe(text);
});

test("types may be words, the model's own labels, or both", async () => {
  const redactor = createRedactor(ner, { types: ["drug", "GPE"] });
  expect(await redactor.redact("Nora Whitfield lives in Munich and takes ibuprofen.")).toBe(
    "Nora Whitfield lives in [GPE_1] and takes [DRUG_1].",
  );
});

test("an aborted call changes nothing", async () => {
  const redactor = createRedactor(ner);
  await expect(redactor.redact("Ask Nora Whitfield.", { signal: AbortSignal.abort() })).rejects.toMatchObject({
    code: "ABORTED",
  });
  expect(redactor.toJSON()).toEqual({ version: 1, placeholders: {}, found: {} });
});
