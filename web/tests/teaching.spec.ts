import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { readLink } from "../src/link.ts";
import { answers, editor, open, press, test, type } from "./support.ts";

const apply = (page) =>
  page
    .getByRole("button", { name: /^Apply/ })
    .first()
    .click();
const numbers = (page) => page.locator(".numbers");

test("the hint of an error or a note is applied", async ({ page }) => {
  await open(page, "# é 🎲\nhihgest(2d2) == 2");
  await apply(page);
  await expect(answers(page)).toContainText("3/4");
  await type(page, "2d10>=8");
  await expect(page.locator(".notice.note")).toBeVisible();
  await apply(page);
  await expect(editor(page)).toHaveText("2d10cs>=8");
});

test("a deck list becomes a question", async ({ page }) => {
  await open(page, "");
  await type(page, "Deck\n4 Lightning Bolt (M11) 149\n56 Urza's Saga\n\nSideboard\n2 Pyroblast");
  await apply(page);
  await expect(answers(page)).toContainText("38962/97527");
});

test("the dialect is offered in every direction", async ({ page }) => {
  for (const [text, dialect, offered] of [
    ["mean(4d6kh3)", "anydice", "default"],
    ["output 2d6", "roll20", "anydice"],
    ["/r 1d20 + @abilities.str.mod", "anydice", "foundry"],
    ["/r 1d20 + ?{Bonus|2}", "avrae", "roll20"],
  ]) {
    await open(page, text, { dialect });
    await press(page, "Switch dialect");
    await expect(page.getByLabel("Dialect")).toHaveValue(offered);
    await expect(page.getByRole("button", { name: "Switch dialect" })).toHaveCount(0);
  }
});

test("a blank's value belongs to that blank", async ({ page }) => {
  await open(page, "mean(d2 + ?{Level|3|5})", { dialect: "roll20" });
  await page.getByRole("combobox", { name: "Level" }).selectOption("5");
  await expect(answers(page)).toContainText("13/2");
  await type(page, "mean(d2 + ?{Level|1|2} + @{x})");
  const field = page.getByLabel("x", { exact: true });
  await field.pressSequentially("@{a}+@{b}", { delay: 60 });
  await expect(field).toHaveValue("@{a}+@{b}");
  await expect(field).toBeFocused();
  await page.getByLabel("a", { exact: true }).fill("10");
  await page.getByLabel("b", { exact: true }).fill("20");
  await expect(answers(page)).toContainText("65/2");
  await type(page, "d2 + @{b}");
  await expect.poll(() => readLink(new URL(page.url()).hash).state.blanks).toEqual({ b: "20" });
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "SVG")]);
  expect(readFileSync(await download.path(), "utf8")).toContain("b = 20");
});

test("what is copied names no button", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open(page, "40d6", { view: "at-least" });
  await press(page, "Copy as Markdown");
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(copied).toContain("Long fractions are left out.");
  expect(await copied()).toContain("at least");
  expect(await copied()).not.toContain("“");
});

test("Enter keeps a name, and Tab completes it", async ({ page }) => {
  for (const [key, text] of [
    ["Enter", "d8 + str"],
    ["Tab", "d8 + streak"],
  ]) {
    await open(page, "", { all: key === "Tab" });
    await editor(page).pressSequentially("d8 + str");
    await expect(page.getByRole("option", { name: "streak" })).toBeVisible();
    await page.waitForTimeout(100);
    await page.keyboard.press(key);
    await expect(editor(page)).toHaveText(text);
  }
});

test("sliders follow the range, and mark the curve", async ({ page }) => {
  await open(page, "symbol ac in 10..25\nd20 + 5 >= ac");
  const slider = page.getByRole("slider");
  await expect(slider).toHaveAttribute("max", "25");
  await expect(page.locator(".mark circle")).toHaveCount(1);
  const before = Number(await page.locator(".mark circle").getAttribute("cx"));
  await slider.fill("25");
  await expect(numbers(page)).toContainText("1/20");
  expect(Number(await page.locator(".mark circle").getAttribute("cx"))).toBeGreaterThan(before);
  await type(page, "symbol ac; d20 + 15 >= ac");
  await expect(slider).toHaveAttribute("max", /^3[6-9]$/);
  await slider.fill("33");
  await expect(numbers(page)).toContainText("3/20");
});

test("sliders work while the formula is still being derived", async ({ page }) => {
  await open(page, "symbol p, q, r\nlet x = d{1: p, 2: q, 3: r, 4: 1, 5: 1} until sum(x) >= 300; mean(size(x))");
  await expect(numbers(page).locator(".figure")).toBeVisible();
  await expect(page.locator(".asking").getByRole("progressbar")).toBeVisible();
});

test("labels and pairs have no running total, and switches that do nothing are hidden", async ({ page }) => {
  await open(page, "coin; (d2, d2); d4", { view: "at-least" });
  await expect(page.getByRole("row", { name: "2 75.00% 3/4" })).toBeVisible();
  await expect(page.getByRole("row", { name: "H 50.00% 1/2" })).toBeVisible();
  await type(page, "d6 > 4");
  await expect(answers(page)).toContainText("1/3");
  await expect(page.locator(".answering .tools label:visible")).toHaveText(["Simulate"]);
});

test("it says that the engine is loading", async ({ page }) => {
  const held = new Promise((hold) => page.route("**/*.wasm", hold));
  await page.goto("");
  await expect(page.getByText("Loading the engine")).toBeVisible();
  await (await held).continue();
  await expect(page.getByText("Loading the engine")).toBeHidden();
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 } });

  test("row labels stay in view, ten lines differ, and no label is cut off", async ({ page }) => {
    await open(
      page,
      "(n)d6 >= a_long_name_for_the_number_that_has_to_be_reached for n in 1..10, a_long_name_for_the_number_that_has_to_be_reached in 1..30",
    );
    await expect(page.locator(".chart .line")).toHaveCount(10);
    const colours = await page
      .locator(".chart .line")
      .evaluateAll((all) => all.map((it) => getComputedStyle(it).stroke));
    expect(new Set(colours).size).toBe(10);
    const chart = await page.locator(".chart svg").boundingBox();
    for (const label of await page.locator(".chart text").all()) {
      const { x, width } = await label.boundingBox();
      expect([x >= chart.x - 1, x + width <= chart.x + chart.width + 1]).toEqual([true, true]);
    }
    await page.getByRole("group", { name: "Table of answers" }).evaluate((box) => {
      box.scrollIntoView();
      box.scrollLeft = 500;
    });
    await expect(page.getByRole("rowheader", { name: "2", exact: true })).toBeInViewport();
  });

  test("a long name leaves its field on the screen", async ({ page }) => {
    await open(page, `d6 + @{${"repeating_attack_".repeat(5)}} + ?{Which|${"long ".repeat(30)},1|b,2}`, {
      dialect: "roll20",
    });
    await expect(page.getByLabel("repeating_attack")).toBeInViewport({ ratio: 1 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });
});

test("the answers to a text do not stay when another takes its place", async ({ page }) => {
  await open(page, "d6 > 4");
  await expect(answers(page)).toContainText("1/3");
  await type(page, "d6 +");
  await expect(page.locator(".notice.error")).toBeVisible();
  await expect(page.locator(".answering")).not.toContainText("1/3");
});
