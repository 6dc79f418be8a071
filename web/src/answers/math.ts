// Typesets formulas. KaTeX is fetched when the first one is shown.

import { h } from "../dom.ts";

/** Typesetting a longer formula would hold up the page. */
const LONGEST = 6000;

/** `plain` stands in its place until it is typeset. */
export function math(latex: string, plain = latex): HTMLElement {
  const element = h("span", { class: "math" }, plain);
  if (latex.length > LONGEST) return element;
  void import("./katex.ts").then(({ typeset }) => {
    try {
      element.replaceChildren(typeset(`\\displaystyle ${latex}`));
    } catch {
      // The plain text stays.
    }
  });
  return element;
}
