// The main flows in a stock Firefox, which Playwright cannot drive but Puppeteer can.

import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { linkTo } from "../src/link.ts";

test("the main flows work in Firefox", async ({ baseURL }) => {
  test.skip(!process.env.FIREFOX, "Firefox was not found");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX });
  try {
    const [page, faults] = [await browser.newPage(), []];
    page.on("pageerror", (error) => faults.push(error.message));
    await page.setViewport({ width: 1360, height: 900 });
    const shows = (text) => expect.poll(() => page.evaluate(() => document.body.textContent)).toContain(text);
    const press = (name) => page.locator(`button::-p-text(${name})`).click();
    const visit = (link) => page.evaluate((link) => (location.hash = link), link);

    await page.goto(baseURL);
    await shows("319/400");
    await press("New");
    await page.keyboard.type("hihgest(2d7) >= 7");
    await press("Apply");
    await shows("13/49");
    await press("Copy as Markdown");
    await shows("The table is copied.");
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await page.reload();
    await shows("13/49");

    await visit(linkTo("calculator", { text: "symbol p; chance(p) or chance(p)" }));
    await page.waitForSelector(".katex");
    await shows("3/4");
    await visit(linkTo("office", { plan: ["..", ".."], independent: true, p: "1/2" }));
    await shows("5/8");
    await page.click(".painter [role=row]:last-child .place");
    await shows("3/8");
    for (const [name, answer] of [
      ["zombie", "5/18"],
      ["evens", "1/20"],
      ["network", "failure"],
      ["reference", "largest_set"],
    ]) {
      await visit(linkTo(name));
      await shows(answer);
    }
    expect(faults).toEqual([]);
  } finally {
    await browser.close();
  }
});
