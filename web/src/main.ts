// The frame around the pages.

import { button } from "./controls.ts";
import { copy, fill, h, toastArea } from "./dom.ts";
import { draftList } from "./draftlist.ts";
import { loaded } from "./engine/engine.ts";
import { type PageName, linkTo } from "./link.ts";
import { PAGES } from "./pages/all.ts";
import { Router } from "./router.ts";
import { watchForUpdates } from "./updates.ts";

const names = Object.keys(PAGES) as PageName[];
const tabs = names.map((name) => h("a", { href: linkTo(name) }, PAGES[name].title));
const main = h("main", { tabindex: -1 });
const router = new Router(main, (shown) => {
  tabs.forEach((tab, place) => (tab.ariaCurrent = names[place] === shown ? "page" : null));
  document.title = shown === "calculator" ? "oddsmith: exact odds as you type" : `${PAGES[shown].title}: oddsmith`;
});

const [update, loading] = [h("div", { class: "banner" }), h("div", { class: "working loading" })];
fill(loading, h("progress", { "aria-label": "Loading" }), "Loading the engine");
void loaded.finally(() => loading.remove());

document.body.append(
  h(
    "header",
    {},
    h(
      "a",
      { class: "brand", href: linkTo("calculator") },
      h("img", { src: "icon.svg", alt: "", width: 26, height: 26 }),
      "oddsmith",
    ),
    h("nav", { "aria-label": "Pages" }, ...tabs),
    h(
      "div",
      { class: "actions" },
      button("New", () => router.openNew()),
      h("button", { type: "button", popovertarget: "drafts" }, "Drafts"),
      draftList(router),
      button("Copy link", () => copy(router.link(), "The link is copied."), "primary"),
    ),
    h("div", { class: "news", role: "status" }, update, loading),
  ),
  main,
  h("footer", {}, "Every answer is worked out in your browser. Nothing that you type leaves it.", toastArea()),
);
router.start();
watchForUpdates(update);
