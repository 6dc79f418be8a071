import { readFileSync, readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { type Page, test as base, expect } from "@playwright/test";
import { linkTo } from "../src/link.ts";

/** Every test also fails on an uncaught error, a breach of the security policy, or a request to anywhere else. */
export const test = base.extend({
  page: async ({ page, baseURL }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    page.context().on("request", (request) => {
      if (!request.url().startsWith(baseURL ?? "") && !request.url().startsWith("blob:")) faults.push(request.url());
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});

export const editor = (page: Page) => page.getByRole("textbox", { name: "Program" });
export const answers = (page: Page) => page.locator(".answering .answers").first();
export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).first().click();

export async function open(page: Page, text: string, more = {}) {
  await page.goto(linkTo("calculator", { text, ...more }));
}

export async function type(page: Page, text: string) {
  await editor(page).click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

export const place = (page: Page, row: number, column: number) =>
  page.getByRole("gridcell", { name: `Row ${row}, column ${column}:` });

/** What each draft holds, the oldest first. */
export const kept = (page: Page) =>
  page.evaluate(() =>
    Object.values(localStorage)
      .map((draft) => JSON.parse(draft))
      .sort((a, b) => a.edited - b.edited)
      .map(({ state }) => state.text ?? state.plan.join("/")),
  );

export async function drop(page: Page, text: string) {
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "dropped.txt"));
    return transfer;
  }, text);
  await page.locator("footer").dispatchEvent("drop", { dataTransfer });
}

/** The bytes of the scripts, the styles and the engine, as a host would send them. */
export function gzippedSize(): number {
  const files = readdirSync("dist/assets").filter((name) => /\.(js|css|wasm)$/.test(name));
  return files.reduce((sum, name) => sum + gzipSync(readFileSync(`dist/assets/${name}`)).length, 0);
}

/** Too many decks for the exact side to list. */
export const ENDLESS =
  "def fixed(i, left) = if i == 0 then 0 else (let card = draw(1, left); (card == i) + fixed(i - 1, without(left, card)))\n" +
  "fixed(100, {1..100}) == 0";
