import { readdirSync } from "node:fs";
import { expect } from "@playwright/test";
import { linkTo } from "../src/link.ts";
import { answers, test } from "./support.ts";

const place = (page, row, column) => page.getByRole("gridcell", { name: `Row ${row}, column ${column}:` });
const curve = (page) => page.locator(".card", { hasText: "The chance of escape" });
const half = (page) => page.getByRole("row", { name: /^0.5 / });

test("the office has its curve, its heat map and a random filling", async ({ page }) => {
  await page.goto(linkTo("office"));
  await curve(page).getByText("The figures").click();
  await expect(page.getByRole("row", { name: /^0.4 0.38/ })).toBeVisible();
  await expect(page.locator(".chart .estimate")).toHaveCount(11);
  await expect(page.locator(".place.heat")).toHaveCount(100);
  await page.getByRole("slider").fill("0");
  await expect(page.getByText("The way out takes 9 steps.")).toBeVisible();
  await page.getByRole("slider").fill("1");
  await expect(page.locator(".person")).toHaveCount(99);
  await expect(page.getByText("There is no way out.")).toBeVisible();
});

test("the office is resized, and painted by mouse and keyboard", async ({ page }) => {
  await page.goto(linkTo("office"));
  await page.getByLabel("Rows").fill("3");
  await page.getByLabel("Columns").fill("3");
  await curve(page).getByText("The figures").click();
  await expect(half(page)).toContainText("109/378");
  await place(page, 2, 1).hover();
  await page.mouse.down();
  await place(page, 2, 2).hover();
  await page.mouse.up();
  await expect(page.getByRole("gridcell", { name: "wall" })).toHaveCount(2);
  await page.getByRole("radio", { name: "exit" }).check();
  await place(page, 2, 2).focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Space");
  await expect(place(page, 2, 3)).toHaveText("E");
  await expect(place(page, 3, 1)).toHaveText("");
  await page.reload();
  await expect(page.getByRole("gridcell", { name: "wall" })).toHaveCount(2);
});

test.describe("with a finger", () => {
  test.use({ hasTouch: true, viewport: { width: 360, height: 740 } });
  test("the office is painted, and a chart is read", async ({ page }) => {
    await page.goto(linkTo("office", { plan: ["...", "...", "..."] }));
    await place(page, 2, 2).tap();
    await expect(page.getByRole("gridcell", { name: "wall" })).toHaveCount(1);
    await expect(page.locator(".place.heat")).toHaveCount(8);
    await expect(page.locator(".answers[inert]")).toHaveCount(0);
    await page.locator(".chart svg").tap();
    await expect(page.locator(".tip")).toContainText("p 0.");
  });
});

test("a contest file is pasted, opened or dropped, however it was saved", async ({ page }) => {
  await page.goto(linkTo("zombie"));
  await expect(page.getByRole("row", { name: "1 0.277778 5/18 9 2d6" })).toBeVisible();
  await page.getByLabel("Contest file").fill("1\n5 1\n1x6");
  await expect(page.locator(".notice.error")).toContainText("Line 3: expected spell");
  const buffer = Buffer.from("\ufeff2\r\n5 1\r\n1d7\r\n1 1\r\n1d4", "utf16le");
  await page.locator("input[type=file]").setInputFiles({ name: "in.txt", mimeType: "text/plain", buffer });
  await expect(answers(page)).toContainText("3/7");
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["1\n5 1\n1d9"], "in.txt"));
    return transfer;
  });
  await page.getByLabel("Contest file").dispatchEvent("drop", { dataTransfer });
  await expect(answers(page)).toContainText("5/9");
});

test("the evens has its formula and derivation", async ({ page }) => {
  await page.goto(linkTo("evens"));
  await expect(page.locator(".answer annotation")).toContainText("\\binom{2 m}{m}");
  await expect(page.locator(".derivation li").first()).toBeVisible();
  await page.getByLabel("Sides").fill("8");
  await expect(page.locator(".figure")).toContainText("1/70");
});

test("every example in the gallery has a title, a description and an answer", async ({ page }) => {
  await page.goto(linkTo("gallery"));
  const files = readdirSync("../examples").filter((name) => name.endsWith(".odds"));
  await expect(page.locator(".gallery li p")).toHaveText(files.map(() => /\w{3}/));
  for (const place of files.keys()) {
    await page.locator(".gallery a").nth(place).click();
    await expect(answers(page).locator(".panel").first()).toBeVisible();
    await expect(page.locator(".notice.error")).toHaveCount(0);
    await page.goBack();
  }
});

test("the reference is searched, and leads to the calculator and the manual", async ({ page }) => {
  await page.goto(linkTo("reference"));
  await page.getByRole("searchbox").fill("faces twice");
  await page.getByRole("link", { name: "sets(5d6)" }).click();
  await expect(answers(page)).toContainText("sets(5d6)");
  await page.goBack();
  await page.getByRole("link", { name: "Limits" }).click();
  await page.getByRole("link", { name: "those that are derived" }).click();
  await expect(page.getByRole("heading", { name: "What is not derived" })).toBeInViewport();
});

test("a network is answered as its links and ends change", async ({ page }) => {
  await page.goto(linkTo("network", { text: "a b\nb c\nc a", p: "1/2" }));
  await expect(page.locator(".answering")).toContainText("1/2");
  await page.getByLabel("Between").fill("a, b");
  await expect(page.locator(".answering")).toContainText("5/8");
  await page.getByLabel("Links", { exact: true }).fill("a b\nb c 2");
  await expect(page.locator(".asking")).toContainText("a chance lies between 0 and 1");
});

test("a network's columns are taken only by their headings or by name", async ({ page }) => {
  await page.goto(linkTo("network", { text: "Near,Far,SLA\na,b,0.9\nb,a,0.9" }));
  await expect(page.locator(".asking")).toContainText("name the two with “End columns”");
  await page.getByLabel("End columns").fill("Near, Far");
  await expect(page.locator(".asking")).toContainText("“Works column”");
  await page.getByLabel("Fails column").fill("SLA");
  await expect(page.locator(".asking")).toContainText("both directions");
  await page.getByText("Keep repeats", { exact: true }).click();
  await expect(page.locator(".answering")).toContainText("19/100");
  await expect(page.locator(".answering")).toContainText('chances of failing in "SLA"');
});
