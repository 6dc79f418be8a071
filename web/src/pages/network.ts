// The reliability of a network: a list of links, pasted or dropped.

import sample from "../../../examples/campus.edges?raw";
import { graph } from "../answers/graph.ts";
import { panels } from "../answers/panels.ts";
import { Result } from "../answers/result.ts";
import { field, segments, toggle } from "../controls.ts";
import { fill, h } from "../dom.ts";
import { Engine } from "../engine/engine.ts";
import type { Links, Names } from "../engine/protocol.ts";
import { type State, checked } from "../link.ts";
import { type Change, columnChoosers, nodeChoosers } from "./choosers.ts";
import { FileBox } from "./filebox.ts";
import { type Page, TRIALS, debounced, twoColumns } from "./page.ts";

const PAUSE_MS = 100;

const MEASURES: [State<"network">["measure"], string][] = [
  ["chance", "Chance"],
  ["importance", "Weakest points"],
  ["cuts", "Cuts"],
  ["polynomial", "Formula"],
];

const REPEATS: [State<"network">["repeats"], string][] = [
  ["", "Ask"],
  ["merge", "Merge repeats"],
  ["keep", "Keep repeats"],
];

/** What was chosen for one file says nothing about the next. */
const UNCHOSEN = {
  between: [],
  nodes: [],
  ends: [],
  works: "",
  fails: "",
  nodeWorks: "",
  repeats: "" as const,
  undirected: false,
};

export const network: Page<"network"> = {
  title: "Network",
  first: checked("network", { text: sample, between: ["Library", "Lab"] }),
  describe: ({ text }) => text.slice(0, 60).replace(/\s+/g, " "),
  document: {
    blank: checked("network", { text: "" }),
    content: ({ text }) => text,
    ending: () => "edges",
    files: /\.(edges|csv|tsv|graphml|gml)$/i,
    read: (text) => ({ text }),
  },
  open(state, save) {
    const result = new Result({
      render: (screen, more) => {
        const tables = h("div", { class: "answers" }, ...panels(screen, more));
        return [screen.drawing && graph(screen.drawing, tables, pick), tables];
      },
      simulate: () => state.simulate || simulate.click(),
      goTo: (problem) => box.goTo(problem),
    });
    const [reader, choosers] = [new Engine(), h("div")];
    let names: Names = { columns: [], attributes: [], nodes: [] };

    const draw = (): void => {
      const focused = document.activeElement?.closest("label")?.firstChild?.textContent;
      const repeats = segments("What is listed twice", REPEATS, state.repeats, (repeats) => change({ repeats }));
      fill(
        choosers,
        ...nodeChoosers(state, names, choose),
        h("div", { class: "row tools" }, ...columnChoosers(state, names, choose), repeats),
        h(
          "div",
          { class: "row tools" },
          toggle("Ignore arrows", state.undirected, (undirected) => change({ undirected })),
        ),
      );
      [...choosers.querySelectorAll("label")]
        .find((label) => focused && label.firstChild?.textContent === focused)
        ?.control?.focus();
    };
    const choose: Change = (chosen, redraw) => {
      change(chosen);
      if (redraw) draw();
    };
    const pick = (node: string): void => {
      const others = state.between.filter((name) => name !== node);
      choose({ between: others.length < state.between.length ? others : [...others, node] }, true);
    };
    const readNames = async (links: Links): Promise<void> => {
      const read = (await reader.ask({ names: links }))?.value;
      if (!read || JSON.stringify(read) === JSON.stringify(names)) return;
      names = read;
      draw();
    };
    const ask = async (): Promise<void> => {
      void readNames(state);
      simulate.hidden = ["polynomial", "cuts"].includes(state.measure);
      if (!state.text.trim()) return result.clear();
      const trials = state.simulate && !simulate.hidden ? TRIALS : undefined;
      box.reveal((await result.ask({ subject: { network: structuredClone(state) }, trials }))?.error);
    };
    const { change, cancel } = debounced(state, save, () => void ask(), PAUSE_MS);
    const edit = (text: string, replaces: boolean): void => {
      change({ text, ...(replaces ? UNCHOSEN : {}) }, replaces);
      if (replaces) draw();
    };
    const box = new FileBox("Links", state.text, edit, (problem) => result.fail(problem));
    const simulate = toggle("Simulate", state.simulate, (simulate) => change({ simulate }));

    const about =
      "Will it stay joined? Give a line for each link: its two ends, and perhaps the chance that it works. " +
      "Write a -> b for a one-way link. " +
      "A spreadsheet’s CSV, GraphML or GML will do too.";
    const tools = h(
      "div",
      { class: "row tools" },
      field("Other links", state.p, "every p", (p) => change({ p })),
      ...box.opener,
    );
    const views = h(
      "div",
      { class: "row tools" },
      segments("What to find", MEASURES, state.measure, (measure) => change({ measure })),
      simulate,
    );
    const element = twoColumns(
      "Network reliability",
      about,
      [h("div", { class: "card flush" }, box.area, tools, choosers), result.notices],
      [h("h2", { class: "unseen" }, "Answers"), views, result.element],
    );
    draw();
    void ask();
    const close = (): void => {
      cancel();
      for (const part of [result, reader, box]) part.close();
    };
    return { element, close, focus: () => box.area.focus() };
  },
};
