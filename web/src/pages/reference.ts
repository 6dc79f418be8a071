// The table of built-ins, as the engine has it, and the manual.

import { matches, search } from "../controls.ts";
import { fill, h, prose } from "../dom.ts";
import { builtIns } from "../engine/engine.ts";
import type { BuiltIn } from "../engine/protocol.ts";
import { type State, linkTo } from "../link.ts";
import type { Page } from "./page.ts";

const FLAGS = "The manual also covers the command-line tool, whose options start with `--`.";

function entry({ signature, description, example }: BuiltIn): HTMLElement {
  const trial = h("a", { href: linkTo("calculator", { text: example }) }, h("code", {}, example));
  return h("div", {}, h("dt", {}, h("code", {}, signature)), h("dd", {}, ...prose(description)), h("dd", {}, trial));
}

async function showBuiltIns(article: HTMLElement, state: State<"reference">, save: () => void): Promise<void> {
  const [all, list, count] = [
    await builtIns(),
    h("dl", { class: "built-ins" }),
    h("p", { class: "hint", role: "status" }),
  ];
  const show = (): void => {
    const found = all.filter((it) => matches(`${it.signature} ${it.description}`, state.search));
    fill(list, ...found.map(entry));
    count.textContent = found.length ? "" : "No built-in has all of those words.";
  };
  const box = search("Search the built-ins", state.search, (text) => {
    state.search = text;
    save();
    show();
  });
  fill(article, h("div", { class: "row heading" }, h("h2", {}, "Built-ins"), box), count, list);
  show();
}

async function show(
  contents: HTMLElement,
  article: HTMLElement,
  state: State<"reference">,
  save: () => void,
): Promise<void> {
  const { CHAPTERS } = await import("./chapters.ts");
  const chapter = CHAPTERS.find(({ name }) => name === state.chapter);
  const link = ({ name, title }: { name: string; title: string }): HTMLElement =>
    h(
      "a",
      { href: linkTo("reference", { chapter: name }), "aria-current": name === (chapter?.name ?? "") && "page" },
      title,
    );
  fill(contents, ...[{ name: "", title: "Built-ins" }, ...CHAPTERS].map(link));
  if (!chapter) return showBuiltIns(article, state, save);

  // The build made this HTML from the project's own manual.
  article.innerHTML = chapter.html;
  article.prepend(h("h2", {}, chapter.title), h("p", { class: "hint" }, ...prose(FLAGS)));
  for (const link of article.querySelectorAll("a")) {
    const { chapter, target: anchor } = link.dataset;
    if (CHAPTERS.some(({ name }) => name === chapter)) link.href = linkTo("reference", { chapter, anchor });
    else link.replaceWith(...link.childNodes);
  }
  for (const wide of article.querySelectorAll<HTMLElement>("pre, table")) wide.tabIndex = 0;
  for (const code of article.querySelectorAll("code.language-odds")) {
    const href = linkTo("calculator", { text: code.textContent });
    code.parentElement?.after(h("p", {}, h("a", { href }, "Open this in the calculator")));
  }
  article.querySelector(`[data-anchor="${CSS.escape(state.anchor)}"]`)?.scrollIntoView();
}

export const reference: Page<"reference"> = {
  title: "Reference",
  first: { search: "", chapter: "", anchor: "" },
  open(state, save) {
    const [contents, article] = [h("nav", { "aria-label": "Chapters" }), h("article", { class: "card manual" })];
    const ready = show(contents, article, state, save);
    return {
      ready,
      element: h("div", { class: "reference" }, h("div", {}, h("h1", {}, "Reference"), contents), article),
    };
  },
};
