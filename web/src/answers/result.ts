// One question's place on a page: its latest answer, and how the work on the next one stands.

import { button } from "../controls.ts";
import { type Child, fill, h, prose, sentence, toast } from "../dom.ts";
import { Engine } from "../engine/engine.ts";
import type { Format, Problem, Progress, Question, Reply, Screen, Task, ValueOf } from "../engine/protocol.ts";
import { markOn } from "./chart.ts";
import { type Export, PICTURES, TABLES } from "./exports.ts";
import { panels } from "./panels.ts";
import type { MoreRows } from "./table.ts";

/** Quicker work shows no progress, which would only flicker. */
const PATIENCE_MS = 300;

/** What a page can do about a problem. Each gets a button where a problem suggests it. */
export interface Remedies {
  simulate?(): void;
  switchTo?(dialect: string): void;
  /** Takes the corrected text. */
  apply?(text: string): void;
  /** Shows the place in a file. */
  goTo?(problem: Problem): void;
}

export interface Settings extends Remedies {
  render?(screen: Screen, more: MoreRows): Child[];
  /** Tables and pictures, unless this says otherwise. */
  exports?: Export[];
}

export function notice(kind: "error" | "note", problem: Problem, remedies: Remedies = {}): HTMLElement {
  const { message, help, line, canSimulate, dialect } = problem;
  const { simulate, switchTo, apply, goTo } = remedies;
  const lines = [line ? `line ${line}: ${message}` : message, help].map(
    (text) => text && h("p", {}, ...prose(sentence(text))),
  );
  const fixes =
    apply &&
    (problem.fixes ?? []).map(({ label, text }) => button(h("span", {}, "Apply ", ...prose(label)), () => apply(text)));
  const buttons = [
    ...(fixes ?? []),
    canSimulate && simulate && button("Estimate it", simulate),
    dialect && switchTo && button("Switch dialect", () => switchTo(dialect)),
    line && goTo ? button(`Go to line ${line}`, () => goTo(problem)) : undefined,
  ];
  return h(
    "div",
    { class: `notice ${kind}` },
    ...lines,
    buttons.some(Boolean) && h("div", { class: "row" }, ...buttons),
  );
}

export class Result {
  /** Errors and progress. They come before the answer, unless the page moves them. */
  readonly notices = h("div", { class: "notices" });
  readonly element: HTMLElement;
  readonly #problems = h("div", { role: "status" });
  readonly #working = h("div", { class: "working" });
  readonly #body = h("div", { class: "answers" });
  readonly #spoken = h("p", { class: "unseen", role: "status" });
  readonly #engine = new Engine();
  readonly #settings: Settings;
  #jobs = 0;

  constructor(settings: Settings = {}) {
    this.#settings = settings;
    this.notices.append(this.#problems, this.#working);
    this.element = h("div", { class: "result" }, this.notices, this.#body, this.#spoken);
  }

  /** Gives nothing if it is overtaken or stopped. An answer that is `shown` already is not dimmed meanwhile. */
  async ask(question: Question, shown = false): Promise<Reply<Screen> | undefined> {
    const reply = await this.#work({ screen: question }, () => void this.ask(question, shown), !shown);
    if (reply?.error) this.fail(reply.error);
    if (!reply?.value) return reply;
    const screen = reply.value;
    // Several queries may have run into the same limit.
    const once = (problem: Problem, place: number): Problem =>
      screen.unfinished.slice(place + 1).some(({ help }) => help === problem.help)
        ? { ...problem, help: null }
        : problem;
    fill(this.#problems, ...screen.unfinished.map(once).map((problem) => this.#error(problem)));
    const more: MoreRows = async (panel, first) =>
      (await this.#work({ rows: [question, screen.panels.indexOf(panel), first] }))?.value;
    const opened = this.#folds().map((fold) => fold.open);
    fill(
      this.#body,
      ...(this.#settings.render ?? panels)(screen, more),
      ...screen.notes.filter(Boolean).map((message) => notice("note", { message })),
      screen.hints.length > 0 && h("p", { class: "hint" }, screen.hints.join(" ")),
      this.#exports(question, screen),
    );
    this.#folds().forEach((fold, place) => (fold.open = opened[place] ?? fold.open));
    this.#dim(false);
    const first = this.#body.querySelector(".figure, .facts div");
    this.#spoken.textContent = `Answered. ${[...(first?.children ?? [])].map((part) => part.textContent).join(" ")}`;
    return reply;
  }

  /** Shows the estimates at once, and the exact answer beside them when that is there. */
  async askWithEstimates(question: Question): Promise<void> {
    if ((await this.ask({ ...question, estimatesOnly: true }))?.value) await this.ask(question, true);
  }

  /** Marks these values on the charts that run along their names. */
  mark(values: Record<string, string>): void {
    for (const chart of this.#body.querySelectorAll(".chart")) markOn(chart, values);
  }

  /** The last good answer stays, dimmed. */
  fail(problem?: Problem): void {
    this.#stop();
    this.#dim(true);
    fill(this.#problems, problem && this.#error(problem));
  }

  clear(problem?: Problem): void {
    this.fail(problem);
    fill(this.#body);
  }

  close(): void {
    this.#stop();
    this.#engine.close();
  }

  #stop(): void {
    this.#jobs++;
    this.#engine.stop();
    fill(this.#working);
  }

  #folds(): HTMLDetailsElement[] {
    return [...this.#body.querySelectorAll("details")];
  }

  #dim(isStale: boolean): void {
    this.#body.inert = isStale;
    if (isStale) this.#spoken.textContent = "";
  }

  #error(problem: Problem): HTMLElement {
    return notice("error", problem, this.#settings);
  }

  /** With `again`, the work is for a new answer. */
  async #work<T extends Task>(task: T, again?: () => void, dims = false): Promise<Reply<ValueOf<T>> | undefined> {
    const job = ++this.#jobs;
    const [bar, doing] = [h("progress", { "aria-label": "Progress" }), h("span", {}, "Working")];
    const listen = ({ task, done, total }: Progress): void => {
      if (total) bar.value = done / total;
      else bar.removeAttribute("value");
      doing.textContent = sentence(task).slice(0, -1) + (total ? "" : `: ${done.toLocaleString("en")}`);
    };
    const stop = (): void => {
      this.#stop();
      if (again)
        fill(this.#problems, h("div", { class: "notice note" }, h("p", {}, "Stopped."), button("Start again", again)));
    };
    const timer = window.setTimeout(() => {
      if (job !== this.#jobs) return;
      fill(this.#problems);
      fill(this.#working, bar, doing, button("Stop", stop));
      this.#dim(dims);
    }, PATIENCE_MS);
    const reply = await this.#engine.ask(task, listen);
    window.clearTimeout(timer);
    if (job !== this.#jobs) return undefined;
    fill(this.#working);
    return reply;
  }

  #exports(question: Question, screen: Screen): Child {
    const hasPicture = screen.panels.some((panel) => panel.charts.length + panel.maps.length > 0);
    const written = async (format: Format): Promise<string> => {
      const reply = await this.#work({ export: [question, format] });
      if (reply?.error) fill(this.#problems, this.#error(reply.error));
      if (reply?.value === undefined) throw new Error("there is nothing to export");
      return reply.value;
    };
    const run = ({ format, deliver }: Export): Promise<void> =>
      deliver(written(format)).catch(() => toast("The file could not be made."));
    const exports = this.#settings.exports ?? [...TABLES, ...(hasPicture ? PICTURES : [])];
    const buttons = exports.map((each) => button(each.label, () => run(each), "quiet"));
    return (
      buttons.length > 0 &&
      h("div", { class: "row exports", role: "group", "aria-label": "Copy or download" }, ...buttons)
    );
  }
}
