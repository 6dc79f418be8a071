// Prints the page's size and speed. Times are taken inside the page.

import { test } from "@playwright/test";
import { editor, gzippedSize, open, type } from "./support.ts";

const EDITS = [
  "4d6kh3",
  "2d20kh1 + 7 >= 15",
  "3d6! >= 15",
  "count(12d10, >= 7)",
  "max(d8!!, d6!!)",
  "largest_set(draw(5, {1..13: 4}))",
  "let r = d6 until distinct(r) == 6; size(r)",
  "(n)d6 >= 12 for n in 1..10",
  "let a = d100; let b = d100; let c = d100; a + b > c and a + c > b and b + c > a",
];

/** Each is asked with "Every row" on. */
const LARGE = [
  "(d1000, d1000)",
  "d1000000",
  "a * b for a in 1..300, b in 1..300",
  "d(n) for n in 1..300",
  "chance(1 / n) for n in 1..50000",
  "2 ^ 1000000",
];

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];
const row = (what, figure) => console.log(`| ${what} | ${figure} |`);

/** Notes the time of each edit, of the frame after each answer, and the longest that the page was held up. */
function watch() {
  const times = (window.times = { edited: 0, shown: 0, longest: 0 });
  addEventListener("beforeinput", () => Object.assign(times, { edited: performance.now(), shown: 0 }), true);
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) times.longest = Math.max(times.longest, duration);
  }).observe({ type: "longtask" });
  new MutationObserver((changes) => {
    if (changes.some(({ target }) => target.matches?.(".answers:has(.panel)"))) {
      requestAnimationFrame(() => setTimeout(() => (times.shown ||= performance.now())));
    }
  }).observe(document, { childList: true, subtree: true });
}

async function shown(page) {
  await page.waitForFunction(() => window.times.shown, null, { polling: 200, timeout: 120_000 });
  return page.evaluate(() => ({ ...window.times }));
}

test("size and speed", async ({ browser }) => {
  test.setTimeout(600_000);
  row("Scripts, styles and engine, gzipped", `${(gzippedSize() / 1e6).toFixed(2)} MB`);

  const loads = [];
  for (let run = 0; run < 5; run++) {
    const page = await browser.newPage();
    await page.addInitScript(watch);
    await page.goto("");
    loads.push((await shown(page)).shown);
    await page.close();
  }
  row("From a cold load to the first answer, the median of 5", `${median(loads).toFixed(0)} ms`);

  const page = await browser.newPage();
  await page.addInitScript(watch);
  await open(page, "d6");
  await editor(page).click();
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const waits = [];
  for (const text of EDITS) {
    await type(page, text);
    const times = await shown(page);
    waits.push(times.shown - times.edited);
  }
  row(`From an edit to its answer, the median of ${EDITS.length} queries`, `${median(waits).toFixed(0)} ms`);
  row("The slowest of those", `${Math.max(...waits).toFixed(0)} ms`);

  let longest = 0;
  for (const text of LARGE) {
    await open(page, "d2", { all: true });
    await page.getByRole("row").first().waitFor();
    await page.evaluate(() => (window.times.longest = 0));
    await type(page, text);
    await shown(page);
    await page.waitForTimeout(500);
    const own = await page.evaluate(() => window.times.longest);
    if (own > 200) console.log(`${text} holds the page up for ${own.toFixed(0)} ms`);
    longest = Math.max(longest, own);
  }
  row(
    `The longest that one of ${LARGE.length} huge answers holds the page up`,
    longest ? `${longest.toFixed(0)} ms` : "under 50 ms",
  );
});
