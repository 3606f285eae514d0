import { expect, test } from "vitest";
import { createRedactor } from "../../src/redact/index.ts";

const HIDDEN = {
  EMAIL: [
    "anna.reed@example.com",
    "o'neill+tax@mail.example.co.uk",
    "jürgen@bücher.example",
    '"anna reed"@example.com',
    "anna%40example.com",
    "root@localhost",
    "ａｎｎａ＠example.com",
  ],
  URL: [
    "https://example.com/a?b=1&c=2#d",
    "https://example.com/wiki/Ada_(name)",
    "postgres://anna:secret@db.internal:5432/crm",
    "WWW.EXAMPLE.SHOP/anna",
    "example.com/in/anna-reed",
    "annareed.example.org",
  ],
  IP: ["192.0.2.17", "192.000.002.017", "2001:db8::8a2e:370:7334", "::ffff:192.0.2.1", "2001:0db8:0:0:0:0:0:1"],
  CARD: [
    "4111 1111 1111 1111",
    "4111-1111-1111-1111",
    "5555555555554444",
    "3782 822463 10005",
    "4111\u00A01111\n1111 1111",
  ],
  IBAN: ["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000", "gb82 west 1234 5698 7654 32", "NO93 8601 1117 947"],
  SSN: ["078-05-1120"],
  PHONE: [
    "+44 20 7946 0958",
    "+44 (0)20 7946 0958",
    "(+49) 30 901820",
    "+14155550132",
    "(415) 555-0132",
    "415.555.0132",
    "1-415-555-0132 ext. 12",
    "415\u2011555\u20110132",
    "4155550132",
    "555-0132",
    "020 7946 0958",
    "01 99 00 12 34",
    "01.99.00.12.34",
    "030/901820",
    "1-800-EXAMPLE",
  ],
};

test.each(Object.entries(HIDDEN).flatMap(([label, values]) => values.map((value) => [label, value])))(
  "%s: %j is hidden whole, and nothing around it",
  async (label, value) => {
    for (const frame of ["%", "It is %.", "See (%), or 'this'", "<%>", "value=% and more", "a\t%\nb"]) {
      const safe = await createRedactor(null).redact(frame.replace("%", () => value));
      expect(safe).toBe(frame.replace("%", `[${label}_1]`));
    }
  },
);

test.each([
  ["4111 1111 1111 1111 12/29 123", "[CARD_1] 12/29 123"],
  ["4111111111111111 5555555555554444", "[CARD_1] [CARD_2]"],
  ["BE68 5390 0754 7034 from Anna", "[IBAN_1] from Anna"],
  ["415-555-0132 415-555-0133", "[PHONE_1] [PHONE_2]"],
  ["020 7946 0958 020 7946 0959", "[PHONE_1] [PHONE_2]"],
  ["2024-03-01 4155550132", "2024-03-01 [PHONE_1]"],
  ["Tel: 90182012", "Tel: [PHONE_1]"],
  ["192.0.2.1:8080 and [2001:db8::1]:443", "[IP_1]:8080 and [[IP_2]]:443"],
  ["a@example.com,b@example.com", "[EMAIL_1],[EMAIL_2]"],
  ["[site](https://example.com/a).", "[site]([URL_1])."],
])("%j among its neighbours", async (text, expected) => {
  expect(await createRedactor(null).redact(text)).toBe(expected);
});

test.each([
  "On 2024-03-01 10:30:15, or 01/02/2024, or 1.2.2024, or in 1999-2004.",
  "It cost $1,234,567.89, or 1 234 567, or 3.14159265, for 1000-2000 units.",
  "Order 1234 5678 9012 3456 fails Luhn, and 12345678 is a count.",
  "Open index.ts in Node.js with lodash@4.17.21 and std::vector, e.g. version 10.2.1.",
  "Count 1 2 3 4 5 6 7 8 @everyone",
])("%j is left alone", async (text) => {
  expect(await createRedactor(null).redact(text)).toBe(text);
});

test("rules can be chosen, and patterns added", async () => {
  const redactor = createRedactor(null, { rules: ["email"], patterns: { ticket: /T-\d+/y, empty: /x*/ } });
  expect(await redactor.redact("a@b.io 192.0.2.1 T-1 T-2")).toBe("[EMAIL_1] 192.0.2.1 [TICKET_1] [TICKET_2]");
});

test.each([
  "a",
  "a.",
  "a@",
  "1",
  "1 ",
  "1:",
  "+1",
  "(",
  "http://",
  "www.a)",
  "A",
  "aA",
  "[A_1]",
  "\u0301",
  "DE12 ",
  "4111 ",
])("a long run of %j is got through and restored", async (unit) => {
  const redactor = createRedactor(null, { terms: ["a a b"] });
  const text = unit.repeat(50_000 / unit.length);
  expect(redactor.restore(await redactor.redact(text))).toBe(text);
});
