import { type Child, h } from "../dom.ts";
import type { PageName, State } from "../link.ts";

export const TRIALS = 100_000;

export interface Page<P extends PageName> {
  title: string;
  /** What a first visit shows. */
  first: State<P>;
  /** A few words on a draft. */
  describe?(state: State<P>): string;
  /** A page without this makes no drafts. */
  document?: Document<P>;
  /** The page changes `state` in place, and calls `save` after each change. */
  open(state: State<P>, save: Save): Opened;
}

/** It is told whether the change `replaces` all that was typed or painted. */
export type Save = (replaces?: boolean) => void;

/** What is typed or painted on a page. As a file, it is what the command-line tool reads. */
export interface Document<P extends PageName> {
  blank: State<P>;
  content(state: State<P>): string;
  /** That of its file's name. */
  ending(state: State<P>): string;
  /** The names of the files that belong to this page. */
  files: RegExp;
  /** A state, which is still to be checked. */
  read(text: string, name: string): unknown;
}

export interface Opened {
  element: HTMLElement;
  /** For a page that is not whole at once. */
  ready?: Promise<void>;
  focus?(): void;
  close?(): void;
}

export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 32);
}

/** Applies each change to the state at once, and calls `ask` after a pause in them. */
export function debounced<S extends object>(
  state: S,
  save: Save,
  ask: () => void,
  pause: number,
): { change: (change: Partial<S>, replaces?: boolean) => void; cancel: () => void } {
  let timer: number | undefined;
  const cancel = (): void => window.clearTimeout(timer);
  const change = (change: Partial<S>, replaces?: boolean): void => {
    Object.assign(state, change);
    save(replaces);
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
