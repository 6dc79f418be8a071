import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { linkTo, readLink } from "../src/link.ts";
import { RELEASED } from "./links.ts";
import { answers, editor, kept, open, press, test, type } from "./support.ts";

test("a link holds the whole state", async ({ page, context, browser }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("");
  await type(page, '3d6 as "née 🎲"');
  await page.getByRole("radio", { name: "At most" }).check();
  await page.getByLabel("Simulate").check();
  await press(page, "Copy link");
  const stranger = await browser.newPage();
  await stranger.goto(await page.evaluate(() => navigator.clipboard.readText()));
  await expect(editor(stranger)).toHaveText('3d6 as "née 🎲"');
  await expect(stranger.getByRole("radio", { name: "At most" })).toBeChecked();
  await expect(stranger.getByRole("columnheader", { name: "estimate" })).toBeVisible();
  await stranger.close();
});

test("released links still open, whole", () => {
  for (const [link, page, state] of RELEASED) expect(readLink(link)).toMatchObject({ page, state });
});

test("a link that cannot be read says why", async ({ page }) => {
  for (const [link, message] of [
    [RELEASED[0][0].slice(0, -9), "damaged"],
    [RELEASED[0][0].replace("calculator", "office"), "damaged"],
    ["#1/constructor", "damaged"],
    ["#2/calculator/abc", "newer"],
  ]) {
    await page.goto(link);
    await expect(page.locator("main .banner")).toContainText(message);
    await expect(answers(page)).toContainText("319/400");
  }
});

test("the draft survives a reload, and a link, even if that is edited", async ({ page }) => {
  await page.goto("");
  await type(page, "d7 > 4");
  await page.reload();
  await expect(editor(page)).toHaveText("d7 > 4");
  await open(page, "d9 > 4");
  await expect(answers(page)).toContainText("5/9");
  await press(page, "Back to it");
  await expect(editor(page)).toHaveText("d7 > 4");
  await page.goBack();
  await expect(editor(page)).toHaveText("d9 > 4");
  await type(page, "d11 > 4");
  await page.goto("about:blank");
  await page.goto("");
  await expect(editor(page)).toHaveText("d11 > 4");
  await press(page, "Drafts");
  await page.getByRole("button", { name: "d7 > 4" }).click();
  await expect(answers(page)).toContainText("3/7");
});

test("Back and Forward work", async ({ page }) => {
  await open(page, "d4");
  await type(page, "d5");
  await page.getByRole("link", { name: "Gallery" }).click();
  await page.getByRole("searchbox").fill("pass line");
  await page.getByRole("link", { name: "Craps" }).click();
  await expect(answers(page)).toContainText("244/495");
  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("pass line");
  await expect(page.locator(".gallery li")).toHaveCount(1);
  await page.goBack();
  await expect(editor(page)).toHaveText("d5");
  await page.goBack();
  await expect(editor(page)).toHaveText("d4");
  await page.goForward();
  await expect(editor(page)).toHaveText("d5");
});

test("each tab edits its own draft", async ({ page, context }) => {
  await page.goto("");
  await type(page, "d7 > 4");
  const [second, third] = [await context.newPage(), await context.newPage()];
  await second.goto("");
  await type(second, "d9 > 4");
  await page.reload();
  await expect(editor(page)).toHaveText("d7 > 4");
  await third.goto("");
  await editor(third).press("End");
  await third.keyboard.type("0");
  expect(await kept(page)).toEqual(["d7 > 4", "d9 > 4", "d9 > 40"]);
});

test("a stale tab does not write over newer text", async ({ page, context }) => {
  await page.goto("");
  await type(page, "2d6");
  const stale = await context.newPage();
  await stale.goto("");
  await page.keyboard.type(" + 1");
  await page.close();
  await stale.getByRole("radio", { name: "At least" }).check();
  expect(await kept(stale)).toEqual(["2d6 + 1"]);
});

test("only typing makes a draft, and none is dropped unasked", async ({ page }) => {
  await page.goto("");
  await page.getByRole("link", { name: "4d6kh3" }).click();
  await page.getByRole("radio", { name: "At least" }).check();
  expect(await kept(page)).toEqual([]);
  for (let sides = 10; sides < 45; sides++) await type(page, `d${sides}`);
  await press(page, "New");
  await expect(editor(page)).toBeFocused();
  await page.keyboard.type("d100");
  expect(await kept(page)).toHaveLength(36);
});

test("full storage is told, and costs no draft", async ({ page }) => {
  await page.goto("");
  await type(page, "d7");
  await page.evaluate(() => {
    for (let size = 1 << 22, key = 0; size > 0;) {
      try {
        localStorage.setItem(`other ${key++}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await type(page, "d8 + d9");
  await expect(page.locator("main .banner")).toContainText("storage is full");
  await press(page, "Drafts");
  await expect(page.locator("#drafts .draft")).toHaveText([/^d7/]);
});

test("drafts are titled, renamed, saved, deleted and opened from a file", async ({ page }) => {
  await open(page, "", { dialect: "roll20" });
  await type(page, "# Fireball\n8d6>4");
  await press(page, "Drafts");
  await expect(page.locator("#drafts .draft")).toContainText("Fireball");
  await press(page, "Rename");
  await page.getByLabel("Title").fill("Big spell");
  await page.keyboard.press("Enter");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save")]);
  expect(download.suggestedFilename()).toBe("Big spell.roll20.odds");
  await press(page, "Delete");
  await press(page, "Undo");
  expect(await kept(page)).toHaveLength(1);
  await press(page, "Delete");
  expect(await kept(page)).toEqual([]);
  await page.goto(linkTo("gallery"));
  const file = {
    name: download.suggestedFilename(),
    mimeType: "text/plain",
    buffer: readFileSync(await download.path()),
  };
  await page.locator("#drafts input[type=file]").setInputFiles(file);
  await expect(answers(page)).toContainText("count those showing 4 or more");
  await press(page, "Drafts");
  await expect(page.locator("#drafts .draft")).toContainText("Big spell");
});

test("Back shows what the address holds, and the way back leads to this tab's draft", async ({ page, context }) => {
  await page.goto("");
  await type(page, "d7");
  await page.getByRole("link", { name: "Gallery" }).click();
  const other = await context.newPage();
  await other.goto("");
  await editor(other).press("End");
  await other.keyboard.type("0");
  await page.goBack();
  await expect(editor(page)).toHaveText("d7");
  await type(page, "d8");
  await type(other, "d9");
  await open(page, "d4");
  await press(page, "Back to it");
  await expect(editor(page)).toHaveText("d8");
});

test("released drafts still open, whole", async ({ page }) => {
  await page.goto("");
  await page.evaluate(() => {
    const store = (id, page, state) =>
      localStorage.setItem(`oddsmith/1/draft/${id}`, JSON.stringify({ page, state, edited: 1798700000000 }));
    store("a", "calculator", { text: "mean(1d20+@{str})", dialect: "roll20", blanks: { str: "3" } });
    store("b", "evens", { sides: 8, simulate: false });
    store("c", "network", { text: "a b 0.5\nb c 0.25\nc d 0.1", between: "a, c" });
  });
  for (const [name, answer] of [
    ["mean(1d20", "27/2"],
    ["d8", "1/70"],
    ["a b 0.5", "1/8"],
  ]) {
    await press(page, "Drafts");
    await page.getByRole("button", { name }).click();
    await expect(page.locator("main")).toContainText(answer);
  }
});
