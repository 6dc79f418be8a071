// A field for each blank in a macro.

import { field, menu } from "../controls.ts";
import { h, refill } from "../dom.ts";
import type { Blank } from "../engine/protocol.ts";

export class Blanks {
  readonly element = h("div", { class: "row tools", hidden: true });
  readonly #change: () => void;
  /** Those that the page was opened with, until their blanks have been seen. */
  readonly #opened: Map<string, string>;
  /** Each blank that has been seen, so that it keeps its value while its text is being retyped. */
  readonly #seen = new Map<string, { name: string; element: HTMLElement; value?: string }>();
  #shown?: string[];

  constructor(values: Record<string, string>, change: () => void) {
    this.#opened = new Map(Object.entries(values));
    this.#change = change;
  }

  /** Those of the blanks on show that have been filled in. */
  get values(): Record<string, string> {
    if (!this.#shown) return Object.fromEntries(this.#opened);
    const shown = this.#shown.flatMap((key) => this.#seen.get(key) ?? []);
    return Object.fromEntries(shown.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]])));
  }

  show(blanks: Blank[]): void {
    this.#shown = blanks.map((blank) => JSON.stringify(blank));
    this.element.hidden = blanks.length === 0;
    refill(
      this.element,
      blanks.map((blank) => this.#field(blank)),
    );
  }

  #field(blank: Blank): HTMLElement {
    const [{ name, default: usual, choices }, key] = [blank, JSON.stringify(blank)];
    const known = this.#seen.get(key);
    if (known) return known.element;
    const opened = this.#opened.get(name);
    const value = !choices.length || choices.includes(opened ?? "") ? opened : undefined;
    this.#opened.delete(name);
    const change = (value: string): void => {
      this.#seen.set(key, { name, element, value: value.trim() ? value : undefined });
      this.#change();
    };
    const options = choices.map((choice): [string, string] => [choice, choice]);
    const element = options.length
      ? menu(name, options, value ?? usual ?? "", change)
      : field(name, value ?? "", usual ?? "", change);
    this.#seen.set(key, { name, element, value });
    return element;
  }
}
