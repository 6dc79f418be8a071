// Small builders of elements. Text only ever goes in as text.

export type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

function filled<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

/** As `fill`, but children that stay are not touched, so that they keep the focus. They must keep their order. */
export function refill(element: Element, children: Element[]): void {
  for (const old of [...element.children]) if (!children.includes(old)) old.remove();
  children.forEach((child, place) => {
    if (element.children[place] !== child) element.insertBefore(child, element.children[place] ?? null);
  });
}

export function h<T extends keyof HTMLElementTagNameMap>(
  tag: T,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[T] {
  return filled(document.createElement(tag), attributes, children);
}

export function svg<T extends keyof SVGElementTagNameMap>(
  tag: T,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[T] {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The engine's prose, which has code between backticks. */
export function prose(text: string): Child[] {
  return text.split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part));
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

/** A keyboard can scroll it. */
export function scroller(label: string, ...children: Child[]): HTMLElement {
  return h("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label }, ...children);
}

const toasts = h("div", { class: "toast", role: "status" });
let fading: number | undefined;

export function toastArea(): HTMLElement {
  return toasts;
}

export function toast(text: string): void {
  toasts.textContent = text;
  window.clearTimeout(fading);
  fading = window.setTimeout(() => (toasts.textContent = ""), 3000);
}

/** Safari lets only a click itself write, so this is called at once, with a promise of the text. */
export async function copy(text: string | Promise<string>, done: string): Promise<void> {
  const blob = Promise.resolve(text).then((text) => new Blob([text], { type: "text/plain" }));
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    toast(done);
  } catch {
    toast(
      await blob.then(
        () => "The browser did not allow copying.",
        () => "Nothing was copied.",
      ),
    );
  }
}
