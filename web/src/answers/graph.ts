// A network as a picture, whose nodes can be chosen and whose parts light up with their rows in a table.

import { h, svg } from "../dom.ts";
import type { Graph } from "../engine/protocol.ts";

const [SIZE, ROOM] = [600, 50];

/** `rows` holds the tables that name its parts. */
export function graph(drawn: Graph, rows: HTMLElement, choose: (node: string) => void): HTMLElement {
  const isSmall = drawn.nodes.length <= 30;
  const size = isSmall ? SIZE * 0.6 : SIZE;
  const at = (node: number): [number, number] => {
    const [x, y] = drawn.places[node] ?? [0, 0];
    return [ROOM + (SIZE - size) / 2 + x * size, ROOM / 2 + y * size];
  };
  const parts = new Map<string, Element>();
  const links = drawn.links.map(({ ends, name, share, isOneWay, bow }) => {
    const [[x1, y1], [x2, y2]] = [at(ends[0]), at(ends[1])];
    const [x, y] = [(x1 + x2) / 2 + bow * (y1 - y2), (y1 + y2) / 2 + bow * (x2 - x1)];
    const degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
    const transform = `translate(${(x1 + 4 * (x + x2)) / 9} ${(y1 + 4 * (y + y2)) / 9}) rotate(${degrees})`;
    const link = svg(
      "g",
      { class: "link" },
      svg("title", {}, name),
      svg("path", { d: `M${x1} ${y1}Q${x} ${y} ${x2} ${y2}`, fill: "none", "stroke-width": 1.5 + 4 * (share ?? 0) }),
      isOneWay && svg("path", { d: "M7 0L-5 5V-5Z", transform }),
    );
    link.style.setProperty("--share", `${100 * (share ?? 0)}%`);
    parts.set(name, link);
    return link;
  });
  const nodes = drawn.nodes.map((name, place) => {
    const [[x, y], radius] = [at(place), isSmall ? 9 : 6];
    const checked = String(drawn.terminals.includes(place));
    const node = svg(
      "g",
      { class: "node", role: "checkbox", "aria-checked": checked, "aria-label": name, tabindex: 0 },
      svg("circle", { cx: x, cy: y, r: radius }),
      svg("text", { x, y: y - radius - 4, "font-size": isSmall ? 14 : 10 }, name.slice(0, 16)),
    );
    node.addEventListener("click", () => choose(name));
    node.addEventListener("keydown", (event) => {
      if (![" ", "Enter"].includes(event.key)) return;
      event.preventDefault();
      choose(name);
    });
    parts.set(`node ${name}`, node);
    return node;
  });
  const light = (target: EventTarget | null): void => {
    const cells = [...((target as Element | null)?.closest("tbody tr")?.children ?? [])];
    const named = cells.map((cell) => `, ${cell.textContent}, `).join("");
    for (const [name, part] of parts) part.classList.toggle("lit", named.includes(`, ${name}, `));
  };
  rows.addEventListener("pointerover", (event) => light(event.target));
  rows.addEventListener("pointerleave", () => light(null));
  const height = Math.max(...drawn.nodes.map((_, node) => at(node)[1])) + ROOM / 2;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${SIZE + 2 * ROOM} ${height}`, role: "group", "aria-label": "Picture of the network" },
    ...links,
    ...nodes,
  );
  return h(
    "figure",
    { class: "graph" },
    picture,
    h("figcaption", { class: "hint" }, `${drawn.caption} Click a node to choose it.`),
  );
}
