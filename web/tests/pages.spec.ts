import { readdirSync } from "node:fs";
import { expect } from "@playwright/test";
import { checked, linkTo } from "../src/link.ts";
import { answers, drop, kept, place, press, test } from "./support.ts";

const curve = (page) => page.locator(".card", { hasText: "The chance of escape" });
const half = (page) => page.getByRole("row", { name: /^0.5 / });

test("the office has its curve, its heat map and a random filling", async ({ page }) => {
  await page.goto(linkTo("office"));
  await curve(page).getByText("The figures").click();
  await expect(page.getByRole("row", { name: /^0.4 0.38/ })).toBeVisible();
  await expect(page.locator(".chart .estimate")).toHaveCount(11);
  await expect(page.locator(".place.heat")).toHaveCount(100);
  await expect(page.locator(".figure")).toContainText(
    "0.380965 581870048778164942491916191/1527359349533645722363041080",
  );
  await expect(page.getByText(/The desk in row \d+, column \d+ matters most/)).toBeVisible();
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

const walls = (page) => page.getByRole("gridcell", { name: "wall" });

test("resizing keeps the paint, a quick stroke has no holes, and every change is undone", async ({ page }) => {
  await page.goto(linkTo("office"));
  await place(page, 5, 1).hover();
  await page.mouse.down();
  await place(page, 6, 9).hover();
  await page.mouse.up();
  await expect(walls(page)).toHaveCount(10);
  await page.getByLabel("Rows").selectText();
  await page.keyboard.type("12");
  await expect(page.getByRole("gridcell")).toHaveCount(120);
  await expect(walls(page)).toHaveCount(10);
  // The floor that lost its paint to the "1" stays behind, as a cleared one does.
  expect(await kept(page)).toHaveLength(2);
  await press(page, "Clear");
  expect(await kept(page)).toHaveLength(3);
  await press(page, "Undo");
  await expect(walls(page)).toHaveCount(10);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(page.getByLabel("Rows")).toHaveValue("10");
  await press(page, "Undo");
  await expect(walls(page)).toHaveCount(0);
  await press(page, "Redo");
  await expect(walls(page)).toHaveCount(10);
});

test("a painted exit looks unlike the bottom row", async ({ page }) => {
  const look = async (plan) => {
    await page.goto(linkTo("office", { plan }));
    await expect(place(page, 2, 1)).toHaveText(plan[1] === "E" ? "E" : "e");
    return place(page, 2, 1).evaluate((cell) => getComputedStyle(cell).backgroundColor);
  };
  expect(await look([".", "E"])).not.toBe(await look([".", "."]));
});

test("a large office has estimates at once, and they can be made again", async ({ page }) => {
  await page.goto(linkTo("office", { plan: Array(15).fill(".".repeat(15)) }));
  await expect(page.locator(".figure")).toContainText("≈ 0.3");
  await expect(page.getByRole("progressbar").first()).toBeVisible();
  await expect(answers(page)).not.toHaveAttribute("inert");
  await page.goto(linkTo("office", { plan: ["...", "...", "..."] }));
  await page.getByLabel("Trials").selectOption("100,000");
  await expect(answers(page)).toContainText(/agrees.*100000 random trials/);
  const before = await answers(page).locator(".facts").textContent();
  await press(page, "Simulate again");
  await expect(answers(page).locator(".facts")).toContainText("agrees");
  await expect(answers(page).locator(".facts")).not.toHaveText(before);
});

test("no answer stands undimmed beside a refused input", async ({ page }) => {
  for (const [name, label, text] of [
    ["evens", "Sides", "25"],
    ["office", "Rows", "25"],
    ["office", "Occupied share p", "7"],
  ]) {
    await page.goto(linkTo(name));
    await expect(page.locator(".figure")).toBeVisible();
    await page.getByLabel(label, { exact: true }).fill(text);
    await expect(page.locator(".notice.error")).toHaveCount(1);
    await expect(page.locator(".answers:not([inert]) :is(.figure, .place, .filled)")).toHaveCount(0);
    await page.goto("about:blank");
  }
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

  test("scrolling does not paint", async ({ page, context }) => {
    await page.goto(linkTo("office"));
    const { x, y } = await place(page, 7, 5).boundingBox();
    const finger = await context.newCDPSession(page);
    await finger.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
    for (let up = 4; up < 150; up += 8)
      await finger.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x, y: y - up }] });
    await finger.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(50);
    await expect(walls(page)).toHaveCount(0);
  });
});

test("a contest file is pasted, opened or dropped, however it was saved", async ({ page }) => {
  await page.goto(linkTo("zombie"));
  await expect(page.getByRole("row", { name: "1 0.277778 5/18 9 2d6" })).toBeVisible();
  await page.getByLabel("Contest file").fill("1\n5 1\n1x6");
  await expect(page.locator(".notice.error")).toContainText("Line 3: expected spell");
  const buffer = Buffer.from("\ufeff2\r\n5 1\r\n1d7\r\n1 1\r\n1d4", "utf16le");
  await page.locator("main input[type=file]").setInputFiles({ name: "in.txt", mimeType: "text/plain", buffer });
  await expect(answers(page)).toContainText("3/7");
  await drop(page, "1\n5 1\n1d9");
  await expect(answers(page)).toContainText("5/9");
  await page.getByLabel("As the contest’s output").check();
  await expect(answers(page)).toContainText("Case #1: 0.555556");
  await drop(page, `100\n${"5 1\n1d9\n".repeat(80)}5 1\n1x9`);
  await expect(page.locator(".notice.error")).toContainText("Line 163");
  await expect.poll(() => page.getByLabel("Contest file").evaluate((area) => area.scrollTop)).toBeGreaterThan(3000);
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
  await page.getByRole("link", { name: "Networks" }).click();
  await page.getByRole("link", { name: "The language" }).click();
  await page.getByRole("link", { name: "Open this in the calculator" }).nth(8).click();
  await page.goBack();
  await expect(page.getByRole("link", { name: "Open this in the calculator" }).nth(8)).toBeInViewport();
});

test("a network is answered as its links and ends change", async ({ page }) => {
  await page.goto(linkTo("network", { text: "a b\nb c\nc a", p: "1/2" }));
  await expect(page.locator(".answering")).toContainText("1/2");
  await page.getByLabel("Between").selectOption("a");
  await page.getByLabel("Between").selectOption("b");
  await expect(page.locator(".answering")).toContainText("5/8");
  await page.getByLabel("Links", { exact: true }).fill("a b\nb c 2");
  await expect(page.locator(".asking")).toContainText("a chance lies between 0 and 1");
  await expect(page.locator(".notice p").first()).not.toContainText(/line 2.*line 2/i);
});

test("a network's nodes are picked from lists, which a new file starts afresh", async ({ page }) => {
  await page.goto(linkTo("network"));
  await drop(page, 'from,to,reliability\n"New York, NY",Hub,0.9\nHub,Boston,0.5\nBoston,Salem,0.1');
  await expect(answers(page)).toContainText("9/200");
  await page.getByLabel("Between").selectOption("New York, NY");
  await page.getByLabel("Between").selectOption("Boston");
  await page.getByLabel("Failing nodes").selectOption("Hub");
  await page.getByLabel("Hub works").fill("1/3");
  await expect(answers(page)).toContainText("3/20");
});

test("a network's columns are taken only by their headings or by name", async ({ page }) => {
  await page.goto(linkTo("network", { text: "Near,Far,SLA\na,b,0.9\nb,a,0.9" }));
  await expect(page.locator(".asking")).toContainText("name the two with “One end” and “Other end”");
  await page.getByLabel("One end").selectOption("Near");
  await page.getByLabel("Other end").selectOption("Far");
  await expect(page.locator(".asking")).toContainText("“Works column”");
  await page.getByLabel("Fails column").selectOption("SLA");
  await expect(page.locator(".asking")).toContainText("both directions");
  await page.getByText("Keep repeats", { exact: true }).click();
  await expect(page.locator(".answering")).toContainText("19/100");
  await expect(page.locator(".answering")).toContainText('chances of failing in "SLA"');
});

test("a network's picture chooses its terminals, and lights up a cut", async ({ page }) => {
  await page.goto(
    linkTo("network", checked("network", { text: "s -> a 0.9\na -> t 0.8\ns t 0.5", between: ["s", "t"] })),
  );
  const picture = page.getByRole("group", { name: "Picture of the network" });
  await expect(page.locator(".figure")).toContainText("43/50");
  await page.getByRole("radio", { name: "Cuts" }).check();
  await page.getByRole("row", { name: "a -> t, s -- t" }).hover();
  await expect(picture.locator(".lit title")).toHaveText(["a -> t", "s -- t"]);
  await picture.getByRole("checkbox", { name: "a" }).locator("circle").click();
  await expect(page.getByRole("row", { name: /^s -> a 0/ })).toBeVisible();
});
