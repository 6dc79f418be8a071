// The page's controls. Each is given its value, and calls back with every new one.

import { type Child, h } from "./dom.ts";

export function button(label: Child, press: () => void, kind = ""): HTMLButtonElement {
  const element = h("button", { type: "button", class: kind }, label);
  element.onclick = press;
  return element;
}

export function toggle(label: string, value: boolean, change: (value: boolean) => void): HTMLLabelElement {
  const input = h("input", { type: "checkbox", checked: value });
  input.onchange = () => change(input.checked);
  return h("label", { class: "toggle" }, input, label);
}

let groups = 0;

/** Radio buttons side by side. */
export function segments<T extends string>(
  label: string,
  options: [T, ...Child[]][],
  value: T,
  change: (value: T) => void,
): HTMLElement {
  const name = `group-${++groups}`;
  const segment = ([own, ...text]: [T, ...Child[]]): HTMLElement => {
    const input = h("input", { type: "radio", name, checked: own === value });
    input.onchange = () => change(own);
    return h("label", {}, input, ...text);
  };
  return h("div", { class: "segments", role: "radiogroup", "aria-label": label }, ...options.map(segment));
}

export function menu<T extends string>(
  label: string,
  options: [T, string][],
  value: T,
  change: (value: T) => void,
): HTMLElement {
  const choices = options.map(([own, text]) => h("option", { value: own, selected: own === value }, text));
  const select = h("select", {}, ...choices);
  select.onchange = () => change(select.value as T);
  return h("label", { class: "field" }, h("span", {}, label), select);
}

/** A short text. `usual` says what holds while it is empty. */
export function field(label: string, value: string, usual: string, change: (value: string) => void): HTMLElement {
  const input = h("input", {
    type: "text",
    value,
    placeholder: usual,
    size: 12,
    spellcheck: "false",
    autocomplete: "off",
  });
  input.oninput = () => change(input.value);
  return h("label", { class: "field" }, h("span", {}, label), input);
}

export interface Range {
  min: number;
  max: number;
  step: number;
}

/** `refuse` is called while what is typed is no number of the range. On leaving the field, the last good one is back. */
export function counter(
  label: string,
  range: Range,
  value: number,
  change: (value: number) => void,
  refuse: () => void,
): HTMLElement {
  const input = h("input", { type: "number", ...range, value, required: true });
  // The attribute holds the last good number, also when the page has set it.
  input.oninput = () => {
    if (!input.validity.valid) return refuse();
    input.defaultValue = input.value;
    change(input.valueAsNumber);
  };
  input.onblur = () => {
    if (input.validity.valid) return;
    input.value = input.defaultValue;
    change(input.valueAsNumber);
  };
  return h("label", { class: "field" }, h("span", {}, label), input);
}

/** Shows a value that the page has set, with no call back. */
export function setTo(control: HTMLElement, value: string | number): void {
  const input = control.querySelector<HTMLInputElement | HTMLSelectElement>("input, select");
  if (input && input.value !== String(value)) input.value = String(value);
  input?.setAttribute("value", String(value));
}

/** Roughly the number that is typed as a decimal, a fraction or a percentage. */
export function numberIn(text: string): number {
  const [numerator = NaN, denominator = 1] = text.replace("%", "/100").split("/").map(Number);
  return numerator / denominator;
}

/** Beside the slider, any exact number can be typed, such as 18/37. */
export function slider(label: string, range: Range, value: string, change: (value: string) => void): HTMLElement {
  const track = h("input", { type: "range", ...range, "aria-label": `${label}, slider` });
  const typed = h("input", { type: "text", value, size: 6, spellcheck: "false", autocomplete: "off" });
  const follow = (): void => {
    if (Number.isFinite(numberIn(typed.value))) track.valueAsNumber = numberIn(typed.value);
  };
  follow();
  track.oninput = () => change((typed.value = track.value));
  typed.oninput = () => {
    follow();
    change(typed.value);
  };
  return h("div", { class: "slider" }, h("label", {}, h("span", {}, label), typed), track);
}

export function search(label: string, value: string, change: (value: string) => void): HTMLElement {
  const input = h("input", { type: "search", class: "search", value, placeholder: label, "aria-label": label });
  input.oninput = () => change(input.value);
  return input;
}

/** Whether the text has every word that is searched for. */
export function matches(text: string, wanted: string): boolean {
  const words = wanted.toLowerCase().split(/\s+/);
  return words.every((word) => text.toLowerCase().includes(word));
}
