import "katex/dist/katex.min.css";
import { renderToString } from "katex";

/** The page's policy forbids style attributes, so each is handed over as properties instead. */
export function typeset(latex: string): HTMLElement {
  const element = document.createElement("span");
  element.innerHTML = renderToString(latex, { strict: false, trust: false }).replace(
    /(<[^<>]*) style=/g,
    "$1 data-style=",
  );
  for (const part of element.querySelectorAll<HTMLElement>("[data-style]"))
    part.style.cssText = part.dataset.style ?? "";
  return element;
}
