// The lists from which a network's nodes and columns are chosen.

import { button, field, menu } from "../controls.ts";
import { h } from "../dom.ts";
import type { Names } from "../engine/protocol.ts";
import type { State } from "../link.ts";

type Network = State<"network">;
/** A change that leaves the lists as they are need not `redraw` them. */
export type Change = (change: Partial<Network>, redraw?: boolean) => void;

const USUAL_CHANCE = "0.99";

function options(usual: string, names: string[], chosen = ""): [string, string][] {
  const all = new Set([...names, chosen].filter(Boolean));
  return [["", usual], ...[...all].map((name): [string, string] => [name, name])];
}

function chip(name: string, remove: () => void, content: HTMLElement = h("span", {}, name)): HTMLElement {
  const cross = button("×", remove, "quiet");
  cross.ariaLabel = `Remove ${name}`;
  return h("span", { class: "chip" }, content, cross);
}

/** `NAME=CHANCE`, taken apart. */
function failing(node: string): [name: string, chance: string] {
  const sign = node.lastIndexOf("=");
  return sign < 0 ? [node, "1"] : [node.slice(0, sign), node.slice(sign + 1)];
}

export function nodeChoosers(state: Network, { nodes }: Names, change: Change): HTMLElement[] {
  const { between } = state;
  const others = nodes.filter((node) => !between.includes(node));
  const terminals = h(
    "div",
    { class: "row tools chips" },
    menu("Between", options(between.length ? "add a node" : "all nodes", others), "", (node) =>
      change({ between: [...between, node] }, true),
    ),
    ...between.map((node, place) => chip(node, () => change({ between: between.toSpliced(place, 1) }, true))),
  );
  const sound = nodes.filter((node) => !state.nodes.some((it) => failing(it)[0] === node));
  const failure = ([name, chance]: [string, string], place: number): HTMLElement =>
    chip(
      name,
      () => change({ nodes: state.nodes.toSpliced(place, 1) }, true),
      field(`${name} works`, chance, USUAL_CHANCE, (chance) =>
        change({ nodes: state.nodes.with(place, `${name}=${chance}`) }),
      ),
    );
  const failures = h(
    "div",
    { class: "row tools chips" },
    menu("Failing nodes", options("add a node", sound), "", (node) =>
      change({ nodes: [...state.nodes, `${node}=${USUAL_CHANCE}`] }, true),
    ),
    ...state.nodes.map(failing).map(failure),
  );
  return [terminals, failures];
}

/** Only those that the file gives a choice in. */
export function columnChoosers(state: Network, { columns, attributes }: Names, change: Change): HTMLElement[] {
  const choose = (
    label: string,
    names: string[],
    chosen: string,
    set: (name: string) => Partial<Network>,
  ): HTMLElement => menu(label, options("by its heading", names, chosen), chosen, (name) => change(set(name), true));
  const [one = "", other = ""] = state.ends;
  const ofLinks = [
    choose("One end", columns, one, (name) => ({ ends: [name, other] })),
    choose("Other end", columns, other, (name) => ({ ends: [one, name] })),
    choose("Works column", [...columns, "none"], state.works, (works) => ({ works })),
    choose("Fails column", columns, state.fails, (fails) => ({ fails })),
  ];
  const ofNodes = choose("Node attribute", [...attributes, "none"], state.nodeWorks, (nodeWorks) => ({ nodeWorks }));
  return [
    ...(columns.length || one || other || state.works || state.fails ? ofLinks : []),
    ...(attributes.length || state.nodeWorks ? [ofNodes] : []),
  ];
}
