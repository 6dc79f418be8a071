import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { ENDLESS, answers, editor, open, press, test, type } from "./support.ts";

test("it opens on a worked example, and answers as you type", async ({ page }) => {
  await page.goto("");
  await expect(answers(page)).toContainText("79.75% 319/400");
  await expect(answers(page)).toContainText("roll 2 dice of 20 sides, keep the highest");
  await type(page, "2d6");
  await expect(page.getByRole("row", { name: "7 16.67% 1/6 58.33%" })).toBeVisible();
  await page.getByRole("radio", { name: "At least" }).check();
  await expect(page.getByRole("row", { name: "7 58.33% 7/12" })).toBeVisible();
  await page.getByRole("radio", { name: "At most" }).check();
  await expect(page.getByRole("row", { name: "3 8.33% 1/12" })).toBeVisible();
});

test("an error is underlined in place, and the last answer stays dimmed", async ({ page }) => {
  await open(page, "d6 > 4");
  await expect(answers(page)).toContainText("1/3");
  await editor(page).click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText('\n# 🎲 é\nd6 as "🎲"; hihgest(3d6)');
  await expect(page.locator(".notice.error")).toContainText("Did you mean highest?");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("hihgest");
  await expect(answers(page)).toContainText("1/3");
  await expect(answers(page)).toHaveAttribute("inert");
  await type(page, "d6!=5");
  await expect(page.locator(".cm-lintRange-warning").first()).toBeVisible();
  await expect(page.locator(".notice.note")).toContainText("not equal");
  await expect(answers(page)).not.toHaveAttribute("inert");
});

test("a game has its strategy, and bounds say that they are bounds", async ({ page }) => {
  await open(page, "def v = max(d20, mean(v) - 1)\nmean(v)");
  await expect(answers(page)).toContainText("91/6");
  await page.getByText("How it was worked out").click();
  await expect(answers(page)).toContainText("These choices are best");
  await page.getByLabel("Quick bounds").check();
  await expect(answers(page)).toContainText("every digit shown is proven");
  await expect(answers(page)).not.toContainText("91/6");
});

test("a formula is guessed only when that is asked for, and says so", async ({ page }) => {
  await open(page, "symbol n\nmean(max(draw(2, {0..n})))");
  await expect(page.locator(".notice.error")).toContainText("“Guess a formula”");
  await page.getByLabel("Guess a formula").check();
  await expect(answers(page)).toContainText("not proved: a guess that agrees with the exact values at n = 1 to");
});

test("completion describes each built-in", async ({ page }) => {
  await open(page, "");
  await editor(page).pressSequentially("larg");
  await expect(page.getByRole("option", { name: "largest_set(h)" })).toBeVisible();
  await page.waitForTimeout(100);
  await page.keyboard.press("ArrowDown");
  await expect(page.locator(".cm-completionInfo")).toHaveText("The most dice that show one face.");
  await page.getByRole("option", { name: "largest_set(h)" }).click();
  await expect(editor(page)).toHaveText("largest_set");
});

test("a chart tells its values to the mouse and the keyboard", async ({ page }) => {
  await open(page, "2d6");
  await page.locator(".chart svg").hover();
  await expect(page.locator(".tip")).toHaveText("outcome 716.67%1/6");
  await page.locator(".chart").press("ArrowRight");
  await expect(page.locator(".tip")).toHaveText("outcome 813.89%5/36");
});

test("sweeps are lines and grids", async ({ page }) => {
  await open(page, "(n)d6 >= goal for n in 1..3, goal in {4, 8}");
  await expect(page.locator(".chart .line")).toHaveCount(2);
  await expect(page.getByRole("row", { name: "2 91.67% 11/12 41.67% 5/12" })).toBeVisible();
});

test("a formula is typeset and derived, and its symbols have sliders", async ({ page }) => {
  await open(page, "symbol p, n\ndef f(k) = k == 0 or (chance(p) and f(k - 1))\nf(n)");
  await expect(answers(page).locator(".katex").first()).toBeVisible();
  await page.getByText("How it was worked out").first().click();
  await expect(page.locator(".derivation .katex").first()).toBeVisible();
  await page.getByRole("slider", { name: "n, slider" }).fill("3");
  await page.getByRole("textbox", { name: "p", exact: true }).fill("2/3");
  await expect(page.locator(".figure")).toHaveText("29.63% 8/27");
});

test("an estimate stands beside the answer, or in for it", async ({ page }) => {
  await open(page, "mean(1.1 ^ d6!)");
  await expect(page.locator(".notice.error")).toContainText("estimate it with “Simulate”");
  await press(page, "Estimate it");
  await expect(page.locator(".figure")).toContainText("≈ 1.5");
  await type(page, "d6 > 4");
  await expect(answers(page)).toContainText(/33.33% 1\/3estimate33\.\d\d%/);
});

test("it rolls the dice, and reads dialects", async ({ page }) => {
  await open(page, "3d6>5");
  await page.getByLabel("Dialect").selectOption("Roll20");
  await expect(answers(page)).toContainText("count those showing 5 or more");
  await press(page, "Roll the dice");
  await expect(page.locator(".asking .facts")).toContainText(/\[.*[1-6].*, .*[1-6].*, .*[1-6].*\]/);
});

test("it offers AnyDice's dialect to one of its programs", async ({ page }) => {
  await open(page, 'output [highest 1 of 2d2] named "best"');
  await press(page, "Switch dialect");
  await expect(page.getByLabel("Dialect")).toHaveValue("anydice");
  await expect(answers(page)).toContainText("3/4");
});

test("a macro's blanks become fields", async ({ page }) => {
  await open(page, "mean(?{Roll|Plain,1d4|Best,2d4kh1} + @{str})");
  await press(page, "Switch dialect");
  await page.getByLabel("str", { exact: true }).fill("3");
  await expect(answers(page)).toContainText("11/2");
  await page.getByRole("combobox", { name: "Roll" }).selectOption("Best");
  await expect(answers(page)).toContainText("49/8");
});

test("long work shows progress, and ends with Stop or with typing", async ({ page }) => {
  await open(page, ENDLESS);
  await expect(page.getByRole("progressbar")).toBeVisible();
  await press(page, "Stop");
  await press(page, "Start again");
  await expect(page.getByRole("progressbar")).toBeVisible();
  await type(page, "d8 > 5");
  await expect(answers(page)).toContainText("3/8");
  await expect(page.getByRole("progressbar")).toBeHidden();
});

test("a limit or an overflow gives a message, and a fresh worker", async ({ page }) => {
  const lets = Array.from({ length: 20_000 }, (_, n) => `let a${n + 1} = a${n} * 1`).join("\n");
  await open(page, "d6");
  for (const [text, message] of [
    ["30000d30000", "memory"],
    [`${"(".repeat(101)}1${")".repeat(101)}`, "nest more than 100"],
    [`let a0 = d2\n${lets}\na20000`, "too deep for a browser"],
  ]) {
    await type(page, text);
    await expect(page.locator(".notice.error")).toContainText(message);
    await expect(page.locator(".notice.error")).not.toContainText("--");
    await expect(editor(page)).toContainText(text.slice(-6));
    await type(page, `${"abs(".repeat(100)}d4${")".repeat(100)} > 3`);
    await expect(answers(page)).not.toHaveAttribute("inert");
    await expect(answers(page)).toContainText("1/4");
  }
});

test("a long table comes in ranges, or page by page", async ({ page }) => {
  await open(page, "d30000");
  await expect(answers(page)).toContainText("“Every row” shows every row");
  await page.getByLabel("Every row").check();
  await press(page, "Last");
  await expect(page.getByRole("row", { name: /^30000 .* 1\/30000/ })).toBeAttached();
  await press(page, "Earlier");
  await expect(page.locator(".pager")).toContainText("to 29,800 of 30,000");
  expect(await page.locator("tr").count()).toBeLessThan(300);
});

test("answers are copied and downloaded", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open(page, "2d2");
  await press(page, "Copy as Markdown");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("| 3 | 50.00% | 1/2 |");
  for (const [name, part] of [
    ["CSV", "1/4"],
    ["JSON", '"schema": 1'],
    ["SVG", "<svg"],
    ["PNG", "PNG\r\n"],
  ]) {
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
    expect(download.suggestedFilename()).toBe(`oddsmith.${name.toLowerCase()}`);
    expect(readFileSync(await download.path(), "latin1")).toContain(part);
  }
});

test("labels stay text", async ({ page }) => {
  const label = "<img src=x><b>`\\href{x}{y}";
  await open(page, `d{"${label}", "b"} as "${label}"\nd2 as "${label}"; d3`);
  await expect(page.getByRole("rowheader", { name: label }).first()).toBeVisible();
  await page.locator(".chart svg").first().hover();
  await expect(page.locator("main img, main .answers a")).toHaveCount(0);
});
