import fc from "fast-check";
import { parse, parseFragment } from "parse5";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/limits.ts";
import { renderEntities, renderPage } from "../../src/render/index.ts";

const elements = (node) =>
  (node.childNodes ?? []).flatMap((child) => (child.tagName ? [child, ...elements(child)] : []));
const all = (node, tag) => elements(node).filter((element) => element.tagName === tag);
const textOf = (node) => node.value ?? node.childNodes.map(textOf).join("");
const attribute = (element, wanted) => element.attrs.find(({ name }) => name === wanted)?.value;
const skeleton = (node) => elements(node).map(({ tagName, attrs }) => [tagName, ...attrs.map(({ name }) => name)]);

test("text, labels and titles stay text", () => {
  const text = '<b>Tom & "Jo"</b> met </mark><i>Ed</i> &amp; left';
  const label = 'a"><u>b';
  const title = "</title></style><script>1</script>";
  const page = parse(renderPage({ text, title, entities: [{ start: 0, end: 6, label }] }, { title }));
  const harmless = parse(renderPage({ text: "Tom met", title: "t", entities: [{ start: 0, end: 3, label: "a" }] }));

  expect(skeleton(page)).toEqual(skeleton(harmless));
  expect(textOf(all(page, "div")[0])).toBe(text);
  expect(all(page, "mark").map((mark) => [textOf(mark), attribute(mark, "data-label")])).toEqual([["<b>Tom", label]]);
  expect(["b", "title", "h1", "h2"].map((tag) => textOf(all(page, tag)[0]))).toEqual([label, title, title, title]);
});

test("any text comes through a parser unchanged, and no escape character is left bare", () => {
  const unit = fc.oneof(fc.constantFrom(..."<>&\"'\r\n\t\x1b\x85 "), fc.string({ unit: "grapheme", maxLength: 1 }));
  fc.assert(
    fc.property(fc.string({ unit }), fc.string({ unit, minLength: 1 }), (before, name) => {
      fc.pre(name !== "");
      const html = renderEntities(before + name, [
        { start: before.length, end: before.length + name.length, label: name },
      ]);
      const fragment = parseFragment(html);
      expect(textOf(fragment)).toBe(before + name);
      expect(attribute(all(fragment, "mark")[0], "data-label")).toBe(name);
      expect(html).not.toContain("\x1b");
    }),
    { seed: 3 },
  );
});

test("entities nest and abut, in whatever order they are given", () => {
  const entities = [
    { start: 8, end: 12, label: "city" },
    { start: 12, end: 13, label: "sign" },
    { start: 0, end: 12, label: "bank" },
  ];
  const [bank, city, sign] = all(parseFragment(renderEntities("Bank of Oslo!", entities)), "mark");
  expect([bank, city, sign].map(textOf)).toEqual(["Bank of Oslo", "Oslo", "!"]);
  expect([city.parentNode, sign.parentNode]).toEqual([bank, bank.parentNode]);
});

test("the legend counts each type over all passages, and the page loads nothing", () => {
  const passage = { text: "Ada Rome", entities: [{ start: 0, end: 3, label: "__proto__" }] };
  const html = renderPage([
    passage,
    { ...passage, entities: [...passage.entities, { start: 4, end: 8, label: "city" }] },
  ]);
  expect(all(parse(html), "label").map(textOf)).toEqual(["__proto__ 2", "city 1"]);
  expect(html).not.toMatch(/<script|<link|src=|url\(/);
});

test("a label keeps its colour when labels are listed", () => {
  const classOf = (entities) =>
    attribute(all(parseFragment(renderEntities("a b", entities, { labels: ["x", "y"] })), "mark").at(-1), "class");
  const y = { start: 2, end: 3, label: "y" };
  expect(classOf([y])).toBe(classOf([{ start: 0, end: 1, label: "x" }, y]));
});

test.each([
  ["offsets in code points", [{ text: "Ada", start: 2, end: 5, label: "a" }], /does not fit/],
  ["half a character", [{ start: 0, end: 1, label: "a" }], /does not fit/],
  ["offsets past the end", [{ start: 3, end: 99, label: "a" }], /does not fit/],
  [
    "crossing entities",
    [
      { start: 2, end: 5, label: "a" },
      { start: 3, end: 6, label: "a" },
    ],
    /cross/,
  ],
  ["a missing await", Promise.resolve([]), /a Promise/],
])("refuses %s", (_, entities, message) => {
  expect(() => renderPage({ text: "\u{1F389} Ada", entities })).toThrow(message);
});

test("refuses a page past the limit", () => {
  const text = "a".repeat(LIMITS.pageLength + 1);
  expect(() => renderPage({ text, entities: [] })).toThrow(expect.objectContaining({ code: "LIMIT_EXCEEDED" }));
});
