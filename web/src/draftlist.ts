// The list of drafts, from which they are opened, renamed, deleted, and saved to or read from files.

import { download } from "./answers/exports.ts";
import { button } from "./controls.ts";
import { fill, h, sentence, toast } from "./dom.ts";
import { type Draft, discard, draftOf, drafts, keep } from "./drafts.ts";
import { type PageName, checked } from "./link.ts";
import { PAGES } from "./pages/all.ts";
import { opener, textOf } from "./pages/filebox.ts";
import type { Router } from "./router.ts";

function titleOf({ title, page, state }: Draft): string {
  const comment = /^\s*#+ *(\S.*)/.exec(page === "office" ? "" : (PAGES[page].document?.content(state) ?? ""));
  return title || (comment?.[1] ?? PAGES[page].describe?.(state) ?? "").slice(0, 100) || "(empty)";
}

function saveFile(draft: Draft): void {
  const document = PAGES[draft.page].document;
  const name =
    titleOf(draft)
      .replace(/[^\p{L}\d]+/gu, " ")
      .trim()
      .slice(0, 40) || "oddsmith";
  if (document)
    download(`${name}.${document.ending(draft.state)}`, new Blob([`${document.content(draft.state).trimEnd()}\n`]));
}

/** A file goes to the page that its name's ending belongs to, or else to the one that is shown. */
async function openFile(file: File, router: Router): Promise<void> {
  const names = Object.keys(PAGES) as PageName[];
  const page = names.find((name) => PAGES[name].document?.files.test(file.name)) ?? router.shown?.page ?? "calculator";
  const text = await textOf(file);
  if (typeof text !== "string") return toast(sentence(text.message));
  try {
    const state = checked(page, PAGES[page].document?.read(text.replace(/\r\n?/g, "\n"), file.name));
    router.openFile(page, state, file.name.replace(/(\.[a-z0-9]+){1,2}$/i, ""));
  } catch {
    toast(`${file.name} is no floor plan of up to 20 by 20 places.`);
  }
}

export function draftList(router: Router): HTMLElement {
  const list = h("div", { id: "drafts", popover: true, role: "group", "aria-label": "Drafts" });

  const entry = (draft: Draft): HTMLElement => {
    const row = h("li");
    const latest = (): Draft => draftOf(draft.id) ?? draft;
    const store = (changed: Draft): void => {
      const failure = keep(changed);
      if (failure) toast(failure);
      const next = entry(latest());
      row.replaceWith(next);
      next.querySelector("button")?.focus();
    };
    const rename = (): void => {
      const input = h("input", { type: "text", value: titleOf(draft), "aria-label": "Title" });
      const done = (): void => {
        input.onblur = null;
        store({ ...latest(), title: input.value.trim() });
      };
      input.onblur = done;
      input.onkeydown = (event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        done();
      };
      fill(row, input);
      input.select();
    };
    const remove = (): void => {
      const deleted = latest();
      discard(deleted);
      fill(
        row,
        h("p", {}, `“${titleOf(deleted)}” is deleted.`),
        button("Undo", () => store(deleted), "quiet"),
      );
      row.querySelector("button")?.focus();
    };
    const open = (): void => {
      list.hidePopover();
      router.openDraft(latest());
    };
    const when = new Date(draft.edited).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const label = h("span", {}, h("b", {}, titleOf(draft)), h("small", {}, `${PAGES[draft.page].title}, ${when}`));
    const save = PAGES[draft.page].document && button("Save", () => saveFile(latest()), "quiet");
    fill(row, button(label, open, "draft"), button("Rename", rename, "quiet"), save, button("Delete", remove, "quiet"));
    return row;
  };

  list.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    const { shown } = router;
    const choose = (file: File): void => {
      list.hidePopover();
      void openFile(file, router);
    };
    fill(
      list,
      h("div", { class: "row" }, ...opener(choose), shown && button("Save this to a file", () => saveFile(shown))),
      h("p", {}, "What you type or paint is kept in this browser until you delete it, and nowhere else."),
      h("ul", {}, ...drafts().map(entry)),
    );
  });
  return list;
}
