import { type Child, h } from "../dom.ts";
import type { PageName, State } from "../link.ts";

export const TRIALS = 100_000;

export interface Page<P extends PageName> {
  title: string;
  /** What a first visit shows. */
  first: State<P>;
  /** A few words on a draft. A page without this has no drafts. */
  describe?(state: State<P>): string;
  /** The page changes `state` in place, and calls `save` after each change. */
  open(state: State<P>, save: () => void): Opened;
}

export interface Opened {
  element: HTMLElement;
  close?(): void;
}

export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 32);
}

/** Applies each change to the state at once, and calls `ask` after a pause in them. */
export function debounced<S extends object>(
  state: S,
  save: () => void,
  ask: () => void,
  pause: number,
): { change: (change: Partial<S>) => void; cancel: () => void } {
  let timer: number | undefined;
  const cancel = (): void => window.clearTimeout(timer);
  const change = (change: Partial<S>): void => {
    Object.assign(state, change);
    save();
    cancel();
    timer = window.setTimeout(ask, pause);
  };
  return { change, cancel };
}

/** A puzzle's page: its title and the question on one side, and a card of answers on the other. */
export function twoColumns(title: string, about: string, asking: Child[], answers: Child[]): HTMLElement {
  return h(
    "div",
    { class: "columns" },
    h("div", { class: "asking" }, h("h1", {}, title), h("p", { class: "about" }, about), ...asking),
    h("div", { class: "answering" }, h("div", { class: "card" }, ...answers)),
  );
}
