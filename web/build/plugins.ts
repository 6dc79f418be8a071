// What the build makes from the rest of the project, so that the page cannot drift from it.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Marked } from "marked";
import type { Plugin } from "vite";
import { generateSW } from "workbox-build";

/** A page of the manual, imported with `?manual`, is its title and its HTML. */
export function manual(): Plugin {
  return {
    name: "manual",
    enforce: "pre",
    load(id) {
      if (!id.endsWith(".md?manual")) return;
      const path = id.slice(0, -"?manual".length);
      const [heading = "", ...lines] = readFileSync(path, "utf8").split("\n");
      const marked = new Marked({
        renderer: {
          // The page's own heading comes first, and each chapter's second.
          heading({ tokens, depth, text }) {
            const anchor = text
              .toLowerCase()
              .replace(/[^\w -]/g, "")
              .replaceAll(" ", "-");
            return `<h${depth + 1} data-anchor="${anchor}">${this.parser.parseInline(tokens)}</h${depth + 1}>`;
          },
          link({ href, tokens }) {
            const [file = "", anchor = ""] = href.split("#");
            const chapter = basename(file || path, ".md");
            return `<a data-chapter="${chapter}" data-target="${anchor}">${this.parser.parseInline(tokens)}</a>`;
          },
        },
      });
      const html = marked.parse(lines.join("\n"), { async: false }).replaceAll("<th></th>", "<td></td>");
      return `export default ${JSON.stringify({ name: basename(path, ".md"), title: heading.replace("# ", ""), html })}`;
    },
  };
}

/** KaTeX offers each font in three formats, and every browser that runs the engine reads the first. */
export function onlyWoff2(): Plugin {
  return {
    name: "only-woff2",
    enforce: "pre",
    transform(code, id) {
      if (id.endsWith("katex.min.css")) return code.replace(/,url\([^)]*\) format\("(woff|truetype)"\)/g, "");
    },
  };
}

/** Writes Workbox's service worker, which keeps every file of a release and serves the page from those. */
export function offline(): Plugin {
  return {
    name: "offline",
    async writeBundle({ dir = "dist" }) {
      // A host may still serve a file of the release before, which must not be kept as part of this one.
      const sealed = (url: string): string =>
        `sha256-${createHash("sha256")
          .update(readFileSync(join(dir, url)))
          .digest("base64")}`;
      await generateSW({
        globDirectory: dir,
        globPatterns: ["**/*"],
        swDest: join(dir, "offline.js"),
        maximumFileSizeToCacheInBytes: 100e6,
        dontCacheBustURLsMatching: /^assets\//,
        manifestTransforms: [(files) => ({ manifest: files.map((it) => ({ ...it, integrity: sealed(it.url) })) })],
        ignoreURLParametersMatching: [/./],
        clientsClaim: true,
        inlineWorkboxRuntime: true,
        sourcemap: false,
      });
    },
  };
}
