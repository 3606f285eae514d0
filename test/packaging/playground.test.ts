import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { launchChromium, visit } from "./support/browser.ts";
import { example, script } from "./support/project.ts";
import { serve } from "./support/server.ts";

const TEXT = "<b>\u{1F389}</b> Laura Bennett flew to London.";

let page, faults;
beforeAll(async () => {
  const folder = example("playground");
  await script(folder, "build");
  const server = await serve({ "/app/": join(folder, "dist") });
  const browser = await launchChromium();
  ({ page, faults } = await visit(browser, `${server.url}/app/`));
  await page.locator("mark").first().waitFor({ timeout: 120_000 });
  return async () => {
    await browser.close();
    server.close();
  };
});

const marks = () =>
  page.locator("mark").evaluateAll((all) => all.map((mark) => `${mark.textContent}: ${mark.dataset.label}`));
const eventually = (read) => expect.poll(read, { timeout: 30_000 });

async function drop(name: string, bytes: Uint8Array) {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(file.bytes)], file.name));
      return transfer;
    },
    { name, bytes: [...bytes] },
  );
  await page.dispatchEvent("#text", "drop", { dataTransfer });
}

test("opens with a tagged sample, from a model in a worker", async () => {
  expect(await marks()).toContain("Nora Whitfield: person");
  expect(page.workers()).toHaveLength(1);
  expect(
    await page.locator("#progress").evaluate(({ value, max, hidden }) => [value === max, max > 1e7, hidden]),
  ).toEqual([true, true, true]);
});

test("the slider picks from the scores that it has", async () => {
  await page.getByLabel("Threshold").fill("0.05");
  await eventually(() => page.getByRole("status").textContent()).toMatch(/from the same scores/);
  const many = (await marks()).length;
  await page.getByLabel("Threshold").fill("0.95");
  await eventually(async () => (await marks()).length).toBeLessThan(many);
  expect(await page.getByRole("status").textContent()).toMatch(/from the same scores/);
  await page.getByLabel("Threshold").fill("0.5");
});

test("tags a dropped file with the types typed, and exports it", async () => {
  await page.getByLabel("Types", { exact: true }).fill("person, city");
  await drop("trip.txt", Buffer.from(TEXT));
  await eventually(marks).toEqual(["Laura Bennett: person", "London: city"]);
  expect(await page.locator("#passage").textContent()).toBe(TEXT);

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export JSON").click()]);
  expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toMatchObject({
    text: TEXT,
    threshold: 0.5,
    entities: [{ label: "person", start: 10, end: 23 }, { label: "city" }],
  });
});

test("without types, finds the fixed ones", async () => {
  await page.getByLabel("Types", { exact: true }).fill("");
  await eventually(marks).toContain("London: GPE");
  expect(await page.getByLabel("Threshold").isDisabled()).toBe(true);
});

test("says what is wrong with an input, and goes on", async () => {
  await drop("old.txt", Buffer.from("Ren\xE9e", "latin1"));
  await eventually(() => page.locator("#error").textContent()).toMatch(/old.txt is not UTF-8/);
  await page.getByLabel("Types", { exact: true }).fill("x".repeat(201));
  await eventually(() => page.locator("#error").textContent()).toMatch(/200/);
  await page.getByRole("button", { name: "Science" }).click();
  await eventually(marks).toContain("Poland: country");
  expect(await page.locator("#error").isHidden()).toBe(true);
});

test("fits a phone, and has asked no other origin", async () => {
  await page.setViewportSize({ width: 320, height: 640 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  expect(faults).toEqual([]);
});
