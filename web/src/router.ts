// Keeps the address, the browser's history and the drafts in step with the page.
//
// The address holds all that is shown. An entry of the history that is being edited also names its draft.

import { button } from "./controls.ts";
import { fill, h } from "./dom.ts";
import { Claim, type Draft, discard, draftOf, keep, ownDraft } from "./drafts.ts";
import { type Link, type PageName, type State, linkTo, readLink } from "./link.ts";
import { PAGES } from "./pages/all.ts";
import type { Opened } from "./pages/page.ts";

/** Browsers limit how often the address may change. */
const ADDRESS_MS = 350;

const newId = (): string => Math.random().toString(36).slice(2);

export class Router {
  readonly #main: HTMLElement;
  readonly #announce: (page: PageName) => void;
  readonly #banner = h("div", { class: "banner", role: "status" });
  #page: PageName = "calculator";
  #state: State<PageName> = PAGES.calculator.first;
  /** What had been typed or painted when the state was last saved. */
  #content?: string;
  #claim?: Claim;
  #entry = newId();
  #opened?: Opened;
  #timer?: number;

  constructor(main: HTMLElement, announce: (page: PageName) => void) {
    this.#main = main;
    this.#announce = announce;
  }

  start(): void {
    history.scrollRestoration = "manual";
    window.addEventListener("popstate", () => {
      this.#show();
      this.#main.focus({ preventScroll: true });
    });
    // The entry that is being left must hold the latest state, and how far it was scrolled.
    document.addEventListener(
      "click",
      ({ target }) => (this.#timer || (target as Element).closest("a")) && this.#writeAddress(),
      { capture: true },
    );
    window.addEventListener("scroll", () => this.#writeAddressSoon());
    this.#show();
  }

  link(): string {
    this.#writeAddress();
    return location.href;
  }

  /** What is shown, if it is something that can be kept. */
  get shown(): Draft | undefined {
    if (this.#content === undefined) return undefined;
    return { id: "", edited: 0, title: this.#claim?.draft?.title, page: this.#page, state: this.#state };
  }

  openDraft(draft: Draft): void {
    history.pushState({ draft: draft.id }, "", linkTo(draft.page, draft.state));
    this.#show();
  }

  /** Keeps it as a new draft. */
  openFile(page: PageName, state: State<PageName>, title: string): void {
    const draft = { id: newId(), page, state, title, edited: Date.now() };
    const failure = keep(draft);
    this.openDraft(draft);
    fill(this.#banner, failure);
  }

  openNew(): void {
    const page = PAGES[this.#page].document ? this.#page : "calculator";
    history.pushState(null, "", linkTo(page, PAGES[page].document?.blank));
    this.#show();
    this.#opened?.focus?.();
  }

  #show(): void {
    window.clearTimeout(this.#timer);
    this.#timer = undefined;
    const read = readLink(location.hash);
    const link = typeof read === "string" ? { page: "calculator" as const } : read;
    const [page, scroll] = [PAGES[link.page], history.state?.scroll];
    this.#entry = history.state?.entry ?? newId();
    const draft = this.#draftAt(link);
    this.#page = link.page;
    // The draft may be a moment ahead of the address that was last written here.
    const isAhead = !link.state || draft?.entry === this.#entry;
    this.#state = (isAhead ? draft?.state : undefined) ?? link.state ?? structuredClone(page.first);
    this.#claim?.release();
    this.#claim = draft && new Claim(draft, false);

    this.#opened?.close?.();
    const opened = (this.#opened = page.open(this.#state, (replaces) => this.#save(replaces)));
    this.#content = page.document?.content(this.#state);
    const own = draft || !page.document ? undefined : ownDraft(link.page);
    if (typeof read === "string") fill(this.#banner, read);
    else fill(this.#banner, own && "Your own draft is kept.", own && button("Back to it", () => this.openDraft(own)));
    this.#main.replaceChildren(this.#banner, opened.element);
    window.scrollTo(0, 0);
    if (scroll) void Promise.resolve(opened.ready).then(() => opened === this.#opened && window.scrollTo(0, scroll));
    if (typeof read !== "string" && page.document && !link.state) this.#writeAddress();
    this.#announce(link.page);
  }

  /** The draft that this entry of the history stands for, unless that has been changed elsewhere since. */
  #draftAt({ page, state }: Link): Draft | undefined {
    const { document } = PAGES[page];
    if (!document) return undefined;
    if (!state) return ownDraft(page);
    const draft = draftOf(history.state?.draft);
    if (draft?.page !== page) return undefined;
    const isSame = draft.entry === this.#entry || document.content(draft.state) === document.content(state);
    return isSame ? draft : undefined;
  }

  /** Only a change to what is typed or painted starts a draft. One that `replaces` all of it leaves the old draft be. */
  #save(replaces = false): void {
    const content = PAGES[this.#page].document?.content(this.#state);
    const own = replaces ? undefined : this.#claim?.draft;
    const isEdit = content !== this.#content;
    this.#content = content;
    if (!own && !isEdit) return this.#writeAddressSoon();
    if (!own && (this.#claim || !history.state?.isUnkept)) {
      // Back then returns to what was there before.
      this.#entry = newId();
      history.pushState({ isUnkept: true }, "", linkTo(this.#page, this.#state));
    }
    const draft = { id: newId(), ...own, page: this.#page, state: this.#state, edited: Date.now(), entry: this.#entry };
    const isEmpty = !content?.trim();
    const failure = isEmpty ? undefined : keep(draft);
    fill(this.#banner, failure);
    if (own && isEmpty) discard(own);
    if (own && this.#claim && !isEmpty) {
      if (!failure) this.#claim.edited = draft.edited;
      return this.#writeAddressSoon();
    }
    this.#claim?.release();
    this.#claim = isEmpty || failure ? undefined : new Claim(draft, true);
    if (this.#claim) this.#writeAddress();
    else this.#writeAddressSoon();
  }

  #writeAddressSoon(): void {
    window.clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#writeAddress(), ADDRESS_MS);
  }

  #writeAddress(): void {
    window.clearTimeout(this.#timer);
    this.#timer = undefined;
    const isUnkept = !this.#claim && history.state?.isUnkept;
    const entry = { draft: this.#claim?.id, entry: this.#entry, scroll: window.scrollY, isUnkept };
    history.replaceState(entry, "", linkTo(this.#page, this.#state));
  }
}
