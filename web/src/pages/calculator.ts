// The calculator: a program on one side, and its answers on the other.

import { type Remedies, Result, notice } from "../answers/result.ts";
import { button, menu, segments, setTo, toggle } from "../controls.ts";
import { fill, h } from "../dom.ts";
import { Editor } from "../editor.ts";
import { Engine } from "../engine/engine.ts";
import type { Problem, Question, Reading, Screen, Text, View } from "../engine/protocol.ts";
import { type State, checked, linkTo } from "../link.ts";
import { Blanks } from "./blanks.ts";
import { type Opened, type Page, type Save, TRIALS, randomSeed } from "./page.ts";
import { Sliders } from "./sliders.ts";

/** The pause in typing after which a program is answered. */
const PAUSE_MS = 30;
const DEEPEST_BLANK = 10;

const FIRST = `# Which hits harder?
# ro<=2 rerolls 1s and 2s once.

2d6ro<=2 + 3 as "greatsword"
d12ro<=2 + 3 as "greataxe"

# Attack with advantage.
2d20kh1 + 5 >= 15 as "hit"`;

const SAMPLES: [string, string][] = [
  ["4d6kh3", "keep the highest three"],
  ["3d6! >= 15", "exploding dice"],
  ["count(8d10, >= 7)", "count successes"],
  ["d20 + 5 >= ac for ac in 10..20", "try each value"],
  ["largest_set(draw(5, {1..13: 4}))", "a hand of cards"],
  ["let r = d6 until last(r) == 6\nsize(r)", "roll until"],
  ["symbol n\nmean(max(2d(n)))", "a formula"],
];

const DIALECTS: [State<"calculator">["dialect"], string][] = [
  ["default", "oddsmith"],
  ["anydice", "AnyDice"],
  ["roll20", "Roll20"],
  ["foundry", "Foundry"],
  ["avrae", "Avrae"],
];

const VIEWS: [View, string][] = [
  ["exactly", "Exactly"],
  ["at-least", "At least"],
  ["at-most", "At most"],
];

export const calculator: Page<"calculator"> = {
  title: "Calculator",
  first: checked("calculator", { text: FIRST }),
  describe: ({ text }) => text.split("\n").find((line) => /^\s*[^#\s]/.test(line)) ?? text.trim(),
  document: {
    blank: checked("calculator", { text: "" }),
    content: ({ text }) => text,
    ending: ({ dialect }) => (dialect === "default" ? "odds" : `${dialect}.odds`),
    files: /\.odds$/i,
    read: (text, name) => ({ text, dialect: DIALECTS.find(([dialect]) => name.includes(`.${dialect}`))?.[0] }),
  },
  open: (state, save) => new Calculator(state, save),
};

type Switch = "view" | "simulate" | "all" | "exact" | "approximate" | "guess";

class Calculator implements Opened {
  readonly element: HTMLElement;
  readonly #state: State<"calculator">;
  readonly #save: Save;
  readonly #reader = new Engine();
  readonly #editor: Editor;
  readonly #sliders: Sliders;
  readonly #blanks: Blanks;
  readonly #dialect: HTMLElement;
  readonly #switches: Record<Switch, HTMLElement>;
  readonly #notes = h("div", { role: "status" });
  readonly #remedies: Remedies = {
    simulate: () => this.#state.simulate || this.#switches.simulate.click(),
    switchTo: (dialect) => {
      setTo(this.#dialect, dialect);
      this.#change({ dialect: dialect as State<"calculator">["dialect"] });
    },
    // A correction is made for the text that was read, and must not undo what has been typed since.
    apply: (text) => this.#read === this.#state.text && this.#editor.correct(text),
  };
  readonly #answers = new Result(this.#remedies);
  /** The answers at the sliders' values. */
  readonly #numbers = new Result({ simulate: this.#remedies.simulate });
  readonly #numbersBox = h("section", { class: "numbers", hidden: true, "aria-label": "With numbers" });
  readonly #roll = new Result({ exports: [] });
  readonly #rollBox = h("div", { class: "card", hidden: true }, h("h2", {}, "One roll"), this.#roll.element);
  #read?: string;
  #reading?: Reading;
  #screens: { answers?: Screen; numbers?: Screen } = {};
  #timer?: number;

  constructor(state: State<"calculator">, save: Save) {
    this.#state = state;
    this.#save = save;
    this.#editor = new Editor(state.text, (text, replaces) => this.#change({ text }, PAUSE_MS, replaces));
    state.text = this.#editor.text;
    this.#sliders = new Sliders(state.values, () => {
      state.values = this.#sliders.chosen;
      save();
      void this.#askNumbers();
    });
    this.#blanks = new Blanks(state.blanks, () => this.#change({ blanks: this.#blanks.values }, PAUSE_MS));
    this.#dialect = menu("Dialect", DIALECTS, state.dialect, (dialect) => this.#change({ dialect }));
    const flag = (label: string, name: Exclude<Switch, "view">): HTMLElement =>
      toggle(label, state[name], (value) => this.#change({ [name]: value }));
    this.#switches = {
      view: segments("Which chance to show", VIEWS, state.view, (view) => this.#change({ view })),
      simulate: flag("Simulate", "simulate"),
      all: flag("Every row", "all"),
      exact: flag("Long fractions", "exact"),
      approximate: flag("Quick bounds", "approximate"),
      guess: flag("Guess a formula", "guess"),
    };
    this.#showSwitches();
    this.#numbersBox.append(this.#sliders.element, this.#numbers.element);
    const tools = h("div", { class: "row tools" }, ...Object.values(this.#switches));
    const answers = [h("h2", { class: "unseen" }, "Answers"), tools, this.#answers.element, this.#numbersBox];
    const answering = h("div", { class: "answering" }, h("div", { class: "card results" }, ...answers));
    this.element = h("div", { class: "columns" }, this.#asking(), answering, samples());
    void this.#answer();
  }

  focus(): void {
    this.#editor.focus();
  }

  close(): void {
    window.clearTimeout(this.#timer);
    for (const part of [this.#reader, this.#editor, this.#answers, this.#numbers, this.#roll]) part.close();
  }

  #asking(): HTMLElement {
    const tools = h(
      "div",
      { class: "row tools" },
      this.#dialect,
      button("Roll the dice", () => this.#rollOnce()),
    );
    return h(
      "div",
      { class: "asking" },
      h("h1", {}, "Exact odds as you type"),
      h("div", { class: "card flush" }, this.#editor.element, this.#blanks.element, tools),
      this.#answers.notices,
      this.#notes,
      this.#rollBox,
    );
  }

  /** Only those that are on, or that can do something for these answers. */
  #showSwitches(): void {
    const { answers, numbers } = this.#screens;
    const [state, symbols] = [this.#state, this.#reading?.symbols.length ?? 0];
    const changes = (name: keyof Screen["switches"]): boolean =>
      Boolean(answers?.switches[name] || numbers?.switches[name]);
    const texts = answers?.panels.flatMap((panel) => panel.columns).flatMap((column) => column.texts);
    const isClosedForm = texts?.every((text) => !/Sum\(|Product\(/.test(text));
    const shown: Record<Switch, boolean> = {
      view: changes("view"),
      simulate: state.simulate || state.dialect !== "anydice",
      all: state.all || changes("all"),
      exact: state.exact || changes("exact"),
      approximate: state.approximate || Boolean(this.#reading?.hasLoops),
      guess: state.guess || (symbols > 0 && !isClosedForm),
    };
    for (const [name, element] of Object.entries(this.#switches)) element.hidden = !shown[name as Switch];
  }

  #change(change: Partial<State<"calculator">>, pause = 0, replaces = false): void {
    Object.assign(this.#state, change);
    this.#save(replaces);
    if (replaces) for (const result of [this.#answers, this.#numbers]) result.clear();
    window.clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#answer(), pause);
  }

  #text(values: Record<string, string>): Text {
    return { text: this.#state.text, dialect: this.#state.dialect, values: { ...this.#blanks.values, ...values } };
  }

  #question(values: Record<string, string>): Question {
    const { view, all, exact, approximate, guess, simulate } = this.#state;
    const hasNumbers = Object.keys(values).length === this.#reading?.symbols.length;
    const trials = simulate && hasNumbers ? TRIALS : undefined;
    return { subject: { program: this.#text(values) }, view, all, exact, approximate, guess, trials };
  }

  /** Whether it got to the end. A blank's value may hold further blanks, and theirs are known only once they are shown. */
  async #showBlanks(): Promise<boolean> {
    for (let round = 0; round < DEEPEST_BLANK; round++) {
      const before = JSON.stringify(this.#blanks.values);
      const blanks = await this.#reader.ask({ blanks: this.#text({}) });
      if (!blanks) return false;
      this.#blanks.show(blanks.value ?? []);
      if (JSON.stringify(this.#blanks.values) === before) break;
    }
    return true;
  }

  async #answer(): Promise<void> {
    const { text } = this.#state;
    const underline = (errors: Problem[], notes: Problem[]): void => {
      if (text === this.#state.text) this.#editor.underline(errors, notes);
    };
    this.#rollBox.hidden = true;
    const reading = (await this.#showBlanks()) && (await this.#reader.ask({ read: this.#text({}) }));
    if (!reading) return;
    this.#read = text;
    const notes = reading.value?.notes ?? [];
    fill(this.#notes, ...notes.map((note) => notice("note", note, this.#remedies)));
    underline(reading.error ? [reading.error] : [], notes);
    this.#numbers.fail();
    if (reading.error) {
      this.#keepOnly({ blanks: this.#blanks.values, values: this.#state.values });
      return text.trim()
        ? this.#answers.fail(reading.error)
        : [this.#answers, this.#numbers].forEach((it) => it.clear());
    }
    const { symbols, bounds } = (this.#reading = reading.value);
    this.#sliders.declare(bounds);
    this.#sliders.show(symbols, bounds);
    this.#keepOnly({ blanks: this.#blanks.values, values: this.#sliders.chosen });
    const before = JSON.stringify(this.#sliders.values);
    void this.#askNumbers();
    const reply = await this.#answers.ask(this.#question({}));
    if (!reply) return;
    this.#screens.answers = reply.value;
    // An earlier formula must not stand beside the sliders' new answers.
    if (reply.error && symbols.length) this.#answers.clear(reply.error);
    underline(reply.error ? [reply.error] : reply.value.unfinished, notes);
    const charts = reply.value?.panels.flatMap((panel) => panel.charts) ?? [];
    this.#sliders.show(symbols, [...bounds, ...(reply.value?.bounds ?? [])], charts);
    this.#answers.mark(this.#sliders.values);
    this.#showSwitches();
    if (JSON.stringify(this.#sliders.values) !== before) void this.#askNumbers();
  }

  /** Links and drafts hold no values for text that is gone. */
  #keepOnly(values: Pick<State<"calculator">, "blanks" | "values">): void {
    if (JSON.stringify([values.blanks, values.values]) === JSON.stringify([this.#state.blanks, this.#state.values]))
      return;
    Object.assign(this.#state, values);
    this.#save();
  }

  async #askNumbers(): Promise<void> {
    this.#numbersBox.hidden = !this.#reading?.symbols.length;
    this.#answers.mark(this.#sliders.values);
    if (this.#numbersBox.hidden) {
      this.#numbers.clear();
      this.#screens.numbers = undefined;
    } else {
      this.#showSwitches();
      const reply = await this.#numbers.ask(this.#question(this.#sliders.values));
      if (reply) this.#screens.numbers = reply.value;
    }
    this.#showSwitches();
  }

  #rollOnce(): void {
    this.#rollBox.hidden = false;
    void this.#roll.ask({ subject: { roll: [this.#text(this.#sliders.values), randomSeed()] } });
  }
}

function samples(): HTMLElement {
  const sample = ([text, what]: [string, string]): HTMLElement => {
    const link = h(
      "a",
      { href: linkTo("calculator", { text }) },
      h("code", {}, text.replace("\n", "; ")),
      h("span", {}, what),
    );
    return h("li", {}, link);
  };
  return h("div", { class: "samples" }, h("h2", {}, "Try"), h("ul", {}, ...SAMPLES.map(sample)));
}
