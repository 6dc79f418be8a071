// A text that is typed, opened from a file, or dropped on the page.

import { button } from "../controls.ts";
import { h } from "../dom.ts";
import { coversAll } from "../edits.ts";
import { askOnce } from "../engine/engine.ts";
import type { Problem } from "../engine/protocol.ts";

/** It must fit in a link and in a draft. */
const MOST_BYTES = 2e6;
/** So much of a file tells its encoding. */
const TELLING_BYTES = 1 << 16;

export async function textOf(file: File): Promise<string | Problem> {
  if (file.size > MOST_BYTES) return { message: `the file ${file.name} is larger than the page’s limit of 2 MB` };
  const bytes = await file.arrayBuffer().then(
    (buffer) => new Uint8Array(buffer),
    () => undefined,
  );
  if (!bytes) return { message: `the file ${file.name} could not be read` };
  const encoding = await askOnce({ encoding: [...bytes.subarray(0, TELLING_BYTES)] });
  const text = new TextDecoder(encoding?.value).decode(bytes);
  return text.includes("\0") ? { message: `the file ${file.name} is not text`, help: "save it as plain text" } : text;
}

/** The button that opens a file, with what it needs. */
export function opener(open: (file: File) => void): HTMLElement[] {
  const chooser = h("input", { type: "file", hidden: true });
  chooser.onchange = () => {
    const [file] = chooser.files ?? [];
    if (file) open(file);
    chooser.value = "";
  };
  return [button("Open a file", () => chooser.click()), chooser];
}

export class FileBox {
  readonly area: HTMLTextAreaElement;
  readonly opener = opener((file) => void this.#load(file));
  readonly #change: (text: string, replaces: boolean) => void;
  readonly #fail: (problem: Problem) => void;
  readonly #closed = new AbortController();
  #isTyping = false;

  /** Until it is closed, it takes a file that is dropped anywhere in the window. */
  constructor(
    label: string,
    text: string,
    change: (text: string, replaces: boolean) => void,
    fail: (problem: Problem) => void,
  ) {
    const area = (this.area = h("textarea", { "aria-label": label, spellcheck: "false", rows: 10, wrap: "off" }, text));
    [this.#change, this.#fail] = [change, fail];
    let replaces = false;
    area.addEventListener("beforeinput", ({ inputType }) => {
      replaces = coversAll(area.value, area.selectionStart, area.selectionEnd);
      this.#isTyping = inputType !== "insertFromPaste" && !replaces;
    });
    area.oninput = () => change(area.value, replaces);
    const { signal } = this.#closed;
    window.addEventListener("dragover", (event) => event.preventDefault(), { signal });
    window.addEventListener("drop", (event) => this.#drop(event), { signal });
  }

  /** Scrolls to the problem's line, unless that would get in the way of typing. */
  reveal(problem?: Problem): void {
    if (!problem?.line || this.#isTyping) return;
    const height = parseFloat(getComputedStyle(this.area).lineHeight);
    this.area.scrollTop = (problem.line - 0.5) * height - this.area.clientHeight / 2;
  }

  /** Also selects its place. */
  goTo(problem: Problem): void {
    this.area.focus();
    if (problem.span) this.area.setSelectionRange(...problem.span);
    this.#isTyping = false;
    this.reveal(problem);
  }

  close(): void {
    this.#closed.abort();
  }

  #drop(event: DragEvent): void {
    const [file] = event.dataTransfer?.files ?? [];
    if (!file) return;
    event.preventDefault();
    void this.#load(file);
  }

  async #load(file: File): Promise<void> {
    const text = await textOf(file);
    if (this.#closed.signal.aborted) return;
    if (typeof text !== "string") return this.#fail(text);
    this.area.value = text;
    this.#isTyping = false;
    this.#change(this.area.value, true);
  }
}
