// The site behind a host of the test's own, which caches as GitHub Pages does, and can fail or change its release.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { test as base, expect } from "@playwright/test";
import { build } from "vite";
import { answers, editor, gzippedSize, press, type } from "./support.ts";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

const test = base.extend({
  host: async ({ page }, use) => {
    const host = { folder: "dist", state: "up", url: "" };
    const server = createServer((request, response) => {
      if (host.state === "hanging") return;
      const path = request.url.replace(/\/$/, "/index.html");
      try {
        if (host.state === "failing") return response.writeHead(503).end();
        const file = readFileSync(host.folder + path);
        response
          .writeHead(200, { "Content-Type": TYPES[extname(path)] ?? "font/woff2", "Cache-Control": "max-age=600" })
          .end(file);
      } catch {
        response.writeHead(404).end();
      }
    });
    await new Promise((listening) => server.listen(0, "localhost", listening));
    host.url = `http://localhost:${server.address().port}/`;
    await page.goto(host.url);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await use(host);
    server.closeAllConnections();
    server.close();
  },
});

async function expectAllOfIt(page, url) {
  await page.goto("about:blank");
  await page.goto(url);
  await type(page, "symbol p; chance(p) or chance(p)");
  await expect(page.locator(".katex").first()).toBeVisible();
  await page.getByRole("link", { name: "Reference" }).click();
  await expect(page.getByText("The most dice that show one face.")).toBeVisible();
}

test("it works when the host fails, hangs or is out of reach", async ({ page, context, host }) => {
  await (await context.newCDPSession(page)).send("Network.clearBrowserCache");
  for (const state of ["failing", "hanging"]) {
    host.state = state;
    await expectAllOfIt(page, host.url);
  }
  await context.setOffline(true);
  await expectAllOfIt(page, host.url);
});

test("a new release arrives whole, and keeps the work", async ({ page, context, host }, { outputDir }) => {
  const renamed = { name: "next", transform: (code) => code.replace("Exact odds as you type", "The next release") };
  await build({ logLevel: "silent", plugins: [renamed], build: { outDir: outputDir } });
  await type(page, "d7 > 4");
  host.folder = outputDir;
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Exact odds as you type");
  await press(page, "Update");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("The next release");
  await expect(editor(page)).toHaveText("d7 > 4");
  await expect(answers(page)).toContainText("3/7");
  await (await context.newCDPSession(page)).send("Network.clearBrowserCache");
  await context.setOffline(true);
  await expectAllOfIt(page, host.url);
  await page.goto(host.url);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("The next release");
});

base("the page stays under 2.4 MB", () => expect(gzippedSize()).toBeLessThan(2.4e6));
