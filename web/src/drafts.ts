// What has been typed or painted, kept in the browser until its owner deletes it.

import { type PageName, type State, checked, isPage } from "./link.ts";

/** Each draft has a key of its own, so that two tabs do not overwrite each other's. */
const PREFIX = "oddsmith/1/draft/";
/** For each page, the draft that this tab has last worked on. */
const OWN = "oddsmith/1/own/";

export interface Draft {
  id: string;
  page: PageName;
  state: State<PageName>;
  edited: number;
  /** The name that its owner has given it. */
  title?: string;
  /** The entry of a tab's history in which it was last changed. */
  entry?: string;
}

/** There is none where the browser allows no storage. */
export function draftOf(id: string): Draft | undefined {
  try {
    const stored = JSON.parse(localStorage.getItem(PREFIX + id) ?? "");
    return isPage(stored.page) ? { ...stored, id, state: checked(stored.page, stored.state) } : undefined;
  } catch {
    return undefined;
  }
}

/** The latest first. */
export function drafts(): Draft[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.flatMap((key) => draftOf(key.slice(PREFIX.length)) ?? []).sort((a, b) => b.edited - a.edited);
  } catch {
    return [];
  }
}

/** Gives the reason if it could not be kept. */
export function keep({ id, ...draft }: Draft): string | undefined {
  try {
    localStorage.setItem(PREFIX + id, JSON.stringify(draft));
    return undefined;
  } catch (error) {
    return error instanceof DOMException && error.name === "QuotaExceededError"
      ? "This browser’s storage is full, so this is not kept. Delete some drafts, or save this one to a file."
      : "This browser keeps no drafts. Copy the link to keep this.";
  }
}

export function discard({ id }: Draft): void {
  localStorage.removeItem(PREFIX + id);
}

/** The one that this tab has last worked on, or else the latest. */
export function ownDraft(page: PageName): Draft | undefined {
  const all = drafts().filter((draft) => draft.page === page);
  return all.find((draft) => draft.id === sessionStorage.getItem(OWN + page)) ?? all[0];
}

/** A tab's hold on a draft. While it lasts, other tabs work on copies. */
export class Claim {
  readonly id: string;
  /** When the draft was last changed, as far as this tab knows. */
  edited: number;
  #isHeldElsewhere = false;
  readonly #released = Promise.withResolvers<undefined>();

  constructor({ id, page, edited }: Draft, isNew: boolean) {
    [this.id, this.edited] = [id, edited];
    sessionStorage.setItem(OWN + page, id);
    // Only a secure site has locks. Elsewhere the tab that comes second makes the copy.
    if (!("locks" in navigator)) return;
    this.#isHeldElsewhere = !isNew;
    void navigator.locks.request(PREFIX + id, () => {
      this.#isHeldElsewhere = false;
      return this.#released.promise;
    });
  }

  /** The draft, unless another tab has it open or has changed it. */
  get draft(): Draft | undefined {
    const draft = draftOf(this.id);
    return !this.#isHeldElsewhere && draft?.edited === this.edited ? draft : undefined;
  }

  release(): void {
    this.#released.resolve(undefined);
  }
}
