import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/limits.ts";
import { createRedactor, createRestorer } from "../../src/redact/index.ts";
import storedMap from "./map-v1.json";
import { modelOf, throughStream } from "./support.ts";

const people = (...names: string[]) => modelOf(Object.fromEntries(names.map((name) => [name, "PERSON"])));
const reloaded = (redactor) => JSON.parse(JSON.stringify(redactor));

/** Redacts, checks that restoring is exact, and gives the result with each placeholder as a block. */
async function masked(redactor, text: string) {
  const safe = await redactor.redact(text);
  expect(redactor.restore(safe)).toBe(text);
  return safe.replace(/\[[A-Z_]+_\d+\]/g, "█");
}

describe("overlaps", () => {
  test.each([[["Anna Reed", "Reed Clinic"]], [["Reed Clinic", "Anna Reed"]]])(
    "%j become one placeholder",
    async (terms) => {
      expect(await masked(createRedactor(null, { terms }), "Send it to Anna Reed Clinic today.")).toBe(
        "Send it to █ today.",
      );
    },
  );

  test("a term inside an address takes the whole address with it", async () => {
    const redactor = createRedactor(null, { terms: ["reed"] });
    expect(await redactor.redact("Write to anna.reed@example.com.")).toBe("Write to [EMAIL_1].");
    expect(redactor.restore("Write to [EMAIL_1].")).toBe("Write to anna.reed@example.com.");
  });

  test("a name that was merged into more is still known after saving", async () => {
    const first = createRedactor(people("Anna Reed"), { terms: ["Reed Clinic"] });
    await first.redact("Send it to Anna Reed Clinic.");
    expect(await masked(createRedactor(null, { map: reloaded(first) }), "Anna called.")).toBe("█ called.");
  });

  test("a pattern never cuts a character in two", async () => {
    const redactor = createRedactor(null, { patterns: [/x./, /e/] });
    await redactor.redact("x\u{1F389} e\u0301");
    expect(Object.values(redactor.toJSON().placeholders)).toEqual(["x\u{1F389}", "e\u0301"]);
  });
});

describe("one value, one placeholder", () => {
  test("within a text, and across a saved map", async () => {
    const first = createRedactor(people("Oliver Grant", "Sofia Lane"));
    expect(await first.redact("Oliver Grant paid Sofia Lane. Oliver Grant left.")).toBe(
      "[PERSON_1] paid [PERSON_2]. [PERSON_1] left.",
    );
    const second = createRedactor(people("Daniel Price"), { map: reloaded(first) });
    expect(await second.redact("From: Sofia Lane\nPlease ask Daniel Price.")).toBe(
      "From: [PERSON_2]\nPlease ask [PERSON_3].",
    );
    expect(second.toJSON()).toEqual(storedMap);
  });

  test("an article or possessive is not part of the value", async () => {
    const redactor = createRedactor(modelOf({ "Oliver Grant's": "PERSON", "the Linden Trust": "ORG" }));
    expect(await redactor.redact("Oliver Grant's job at the Linden Trust suits Oliver Grant.")).toBe(
      "[PERSON_1]'s job at the [ORG_1] suits [PERSON_1].",
    );
  });

  test("nor is an emoji beside it", async () => {
    expect(await createRedactor(people("Oliver Grant \u{1F44B}")).redact("Oliver Grant \u{1F44B}")).toBe(
      "[PERSON_1] \u{1F44B}",
    );
  });

  test("calls made at once are numbered in the order they were made", async () => {
    const model = people("Ada", "Bea");
    const slowAtFirst = {
      ...model,
      entities: (text) => new Promise((done) => setTimeout(done, text === "Ada" ? 20 : 0, model.entities(text))),
    };
    const redactor = createRedactor(slowAtFirst);
    const results = await Promise.allSettled(["Ada", null, "Bea and ADA"].map((text) => redactor.redact(text)));
    expect(results.map((result) => result.value ?? result.reason.code)).toEqual([
      "[PERSON_1]",
      "INVALID_INPUT",
      "[PERSON_2] and [PERSON_3]",
    ]);
  });

  test("a name found in a later text of a batch is hidden in an earlier one", async () => {
    expect(await createRedactor(people("Sofia Lane")).redactAll(["hi sofia", "I am Sofia Lane"])).toEqual([
      "hi [PERSON_1]",
      "I am [PERSON_2]",
    ]);
  });
});

describe("other mentions", () => {
  test.each([
    ["Oliver Grant", "PERSON", "OLIVER GRANT, oliver grant, Oliver\r\n  Grant", "█, █, █"],
    ["Oliver Grant", "PERSON", "Mr. Grant told Oliver's wife. thanks oliver", "Mr. █ told █'s wife. thanks █"],
    ["Oliver Grant", "PERSON", "@OliverGrant84, oliver_grant.pdf, olivergrant", "@█84, █.pdf, █"],
    ["Oliver Grant", "PERSON", "Oli\u00ADver and Oli\u200Bver are Grant, Oliver", "█ and █ are █, █"],
    ["Oliver Grant", "PERSON", String.raw`"hello\nOliver"`, String.raw`"hello\n█"`],
    ["Renée Müller", "PERSON", "Rene\u0301e Mu\u0308ller or Renee Muller", "█ or █"],
    ["Dr. Ludwig van Beck", "PERSON", "Dr. Who took the van to Beck.", "Dr. Who took the van to █."],
    ["Ann", "PERSON", "Annual plans annoy Ann, not Joann.", "Annual plans annoy █, not Joann."],
    ["Isa", "PERSON", "It is a gift for isa.", "It is a gift for █."],
    ["Will May", "PERSON", "Will said he will, and may. WILL!", "█ said he will, and may. █!"],
    ["US", "GPE", "Tell us about the U.S. and the US.", "Tell us about the █. and the █."],
    ["Harbor Tools Inc.", "ORG", "Harbor Tools sells tools.", "█ sells tools."],
    ["田中", "PERSON", "私は田中です", "私は█です"],
    ["C++", "PRODUCT", "C is not C++.", "C is not █."],
  ])("%s (%s) in %j", async (name, label, text, expected) => {
    const first = createRedactor(modelOf({ [name]: label }));
    await first.redact(name);
    expect(await masked(createRedactor(null, { map: reloaded(first) }), text)).toBe(expected);
  });

  test("a number is known however it is grouped", async () => {
    const redactor = createRedactor(null, { patterns: [/\d{8}/], rules: [] });
    expect(await masked(redactor, "Account 12345678, also written 12 34 56-78.")).toBe("Account █, also written █.");
  });

  test("terms count in any case, even everyday words, and may be signs alone", async () => {
    const redactor = createRedactor(null, { terms: { "code name": ["Key", "★★"] } });
    expect(await redactor.redact("key keys ★★")).toBe("[CODE_NAME_1] keys [CODE_NAME_2]");
  });
});

describe("what the model finds", () => {
  const model = modelOf({ Nora: "PERSON", Monday: "DATE", "B-17": "WARD" });

  test("is hidden unless it is a date or a number, a model's own labels too", async () => {
    expect(await createRedactor(model).redact("Nora is in B-17 on Monday.")).toBe(
      "[PERSON_1] is in [WARD_1] on Monday.",
    );
  });

  test("is narrowed by types, in any letter case", async () => {
    expect(await createRedactor(model, { types: ["date"] }).redact("Nora left on Monday.")).toBe(
      "Nora left on [DATE_1].",
    );
  });

  test("a failure of the model is a failure of the call", async () => {
    const broken = { ...model, entities: () => Promise.reject(new Error("no memory")) };
    await expect(createRedactor(broken).redact("Nora")).rejects.toThrow("no memory");
  });
});

describe("text that looks like a placeholder", () => {
  test("never becomes a name", async () => {
    const redactor = createRedactor(people("Grace Palmer"));
    const text = "The form says [PERSON_1], but Grace Palmer signed it.";
    expect(await masked(redactor, text)).toBe("The form says █, but █ signed it.");
    expect(await masked(redactor, "[LITERAL_1] [[PERSON_1]] [PERSON_[PERSON_1]]")).toBe("█ [█] [PERSON_█]");
  });

  test("replacement syntax in a value is only text", async () => {
    expect(await masked(createRedactor(null, { terms: ["A$&B $1"] }), "Use A$&B $1 now.")).toBe("Use █ now.");
  });

  test("stays if the map lacks it", () => {
    expect(createRestorer(storedMap).restore("[PERSON_9] [PERSON_01] [PERSON_1]")).toBe(
      "[PERSON_9] [PERSON_01] Oliver Grant",
    );
  });

  test("comes through HTML escaping and JSON, whatever the type was called", async () => {
    const redactor = createRedactor(null, { terms: { 'é<"&>\\ 名': ['Jo "Ed" Li'] } });
    const safe = await redactor.redact('Ask Jo "Ed" Li.');
    expect(redactor.restore(safe.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`))).toBe('Ask Jo "Ed" Li.');
    const escape = (value) => JSON.stringify(value).slice(1, -1);
    expect(JSON.parse(redactor.restore(JSON.stringify({ safe }), { escape }))).toEqual({ safe: 'Ask Jo "Ed" Li.' });
  });
});

describe("restoring a stream", () => {
  const restorer = createRestorer(storedMap);
  const reply = "Hi [PERSON_2] \u{1F44B}, see a[0] and [PERSON_1][PERSON_3]. [PERS";
  const restored = "Hi Sofia Lane \u{1F44B}, see a[0] and Oliver GrantDaniel Price. [PERS";

  test("gives the same text wherever it is cut", async () => {
    for (let at = 0; at <= reply.length; at++) {
      expect(await throughStream(restorer.restoreStream(), [reply.slice(0, at), reply.slice(at)])).toBe(restored);
    }
    expect(await throughStream(restorer.restoreStream(), reply.split(""))).toBe(restored);
  });

  test("holds back only what may become a placeholder", async () => {
    const { readable, writable } = restorer.restoreStream();
    const [reader, writer] = [readable.getReader(), writable.getWriter()];
    void writer.write("Hi [PER");
    expect((await reader.read()).value).toBe("Hi ");
    void writer.write("A".repeat(60));
    expect((await reader.read()).value).toBe(`[PER${"A".repeat(60)}`);
  });

  test("refuses bytes", async () => {
    await expect(throughStream(restorer.restoreStream(), [new Uint8Array(1)])).rejects.toThrow(
      /Uint8Array.*TextDecoderStream/,
    );
  });
});

describe("for any text", () => {
  const NAMES = ["Zoë Quill", "Rene\u0301e", "İbrahim", "田中", "\u{1D4D0}nna", "Straße"];
  const AWKWARD = [
    ..."[]_$&\\\n\r\0 \u0301\u200D\u202E\uFEFF\u{1F389}".split(""),
    "\u{1F389}",
    "[PERSON_1]",
    "[LITERAL_1]",
    "[PERSON_",
    "1]",
    "$&",
    "a@b.io",
    "+44 20 7946 0958",
    "http://a.b/[X_1]",
  ];
  const part = fc.oneof(
    fc.constantFrom(...AWKWARD),
    fc.constantFrom(...NAMES),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const parts = fc.array(part, { maxLength: 16 });

  test("restoring is exact, whole and in any chunks, across a conversation", async () => {
    const turns = fc.array(
      parts.map((list) => list.join("")),
      { minLength: 1, maxLength: 3 },
    );
    await fc.assert(
      fc.asyncProperty(turns, fc.array(fc.nat(200)), async (texts, cuts) => {
        let redactor = createRedactor(people(...NAMES));
        const safes = [];
        for (const text of texts) {
          safes.push(await redactor.redact(text));
          redactor = createRedactor(people(...NAMES), { map: reloaded(redactor) });
        }
        for (const [index, safe] of safes.entries()) {
          expect(redactor.restore(safe)).toBe(texts[index]);
          const edges = [0, ...cuts.map((cut) => cut % (safe.length + 1)).toSorted((a, b) => a - b), safe.length];
          const chunks = edges.slice(1).map((end, at) => safe.slice(edges[at], end));
          expect(await throughStream(redactor.restoreStream(), chunks)).toBe(texts[index]);
        }
      }),
      { seed: 7, numRuns: 400 },
    );
  });

  test("no name that was found remains", async () => {
    await fc.assert(
      fc.asyncProperty(parts, fc.constantFrom(" ", "\n", "/", "_"), async (list, gap) => {
        const safe = await createRedactor(people(...NAMES)).redact(list.join(gap));
        for (const name of NAMES) expect(safe).not.toContain(name);
      }),
      { seed: 8, numRuns: 400 },
    );
  });
});

test.each([
  ["a model that was not awaited", () => createRedactor(Promise.resolve()), "INVALID_OPTION", /a Promise/],
  ["no model at all", () => createRedactor(), "INVALID_OPTION", /undefined/],
  ["a misspelt option", () => createRedactor(null, { term: ["x"] }), "INVALID_OPTION", /no option "term"/],
  ["a bare string of terms", () => createRedactor(null, { terms: "Anna" }), "INVALID_OPTION", /a string/],
  ["a Set of terms", () => createRedactor(null, { terms: new Set(["Anna"]) }), "INVALID_OPTION", /a Set/],
  ["a blank term", () => createRedactor(null, { terms: [" "] }), "INVALID_OPTION", /blank/],
  ["a string as a pattern", () => createRedactor(null, { patterns: ["\\d"] }), "INVALID_OPTION", /regular/],
  ["an unknown rule", () => createRedactor(null, { rules: ["mail"] }), "INVALID_OPTION", /email/],
  ["no types", () => createRedactor(people("A"), { types: [] }), "INVALID_OPTION", /one or more/],
  [
    "a type the model lacks",
    () => createRedactor(people("A"), { types: ["drug"] }),
    "INVALID_OPTION",
    /"drug".*PERSON/,
  ],
  [
    "a threshold without open types",
    () => createRedactor(people("A"), { threshold: 0.1 }),
    "INVALID_OPTION",
    /open types/,
  ],
  ["a long term", () => createRedactor(null, { terms: ["a".repeat(LIMITS.termLength + 1)] }), "LIMIT_EXCEEDED", /256/],
  [
    "too many terms",
    () => createRedactor(null, { terms: Array(LIMITS.terms + 1).fill("a") }),
    "LIMIT_EXCEEDED",
    /1,000,000/,
  ],
  ["a map that is still text", () => createRestorer(JSON.stringify(storedMap)), "INVALID_DATA", /a string/],
  ["a newer map", () => createRestorer({ ...storedMap, version: 2 }), "INVALID_DATA", /newer/],
  ["a damaged map", () => createRestorer({ ...storedMap, placeholders: { Anna: "x" } }), "INVALID_DATA", /entry 1/],
])("refuses %s", (_, call, code, message) => {
  expect(call).toThrow(expect.objectContaining({ code, message: expect.stringMatching(message) }));
});
