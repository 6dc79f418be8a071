// What the engine is asked, and what it replies. `web/engine/src/task.rs` has the other side.

export type View = "exactly" | "at-least" | "at-most";
export type Format = "markdown" | "plain" | "contest" | "csv" | "json" | "svg";

export interface Text {
  text: string;
  dialect: string;
  values: Record<string, string>;
}

export interface Floor {
  plan: string;
  independent: boolean;
  anywhere: boolean;
  diagonals: boolean;
}

export interface Links {
  text: string;
  between: string[];
  nodes: string[];
  p: string;
  measure: string;
  ends: string[];
  works: string;
  fails: string;
  nodeWorks: string;
  repeats: string;
  undirected: boolean;
}

export type Subject =
  | { program: Text }
  | { roll: [Text, seed: number] }
  | { escape: Floor }
  | { chance: [Floor, p: string] }
  | { importance: [Floor, p: string] }
  | { zombie: string }
  | { network: Links }
  | { evens: number[] }
  | "evensFormula";

export interface Question {
  subject: Subject;
  view?: View;
  all?: boolean;
  exact?: boolean;
  approximate?: boolean;
  guess?: boolean;
  trials?: number;
  seed?: number;
  estimatesOnly?: boolean;
}

export type Task =
  | { read: Text }
  | { blanks: Text }
  | { screen: Question }
  | { rows: [Question, panel: number, first: number] }
  | { names: Links }
  | { export: [Question, Format] }
  | { walk: [Floor, p: string, seed: number] }
  | { encoding: number[] }
  | "builtIns";

export type ValueOf<T extends Task> = T extends { read: unknown }
  ? Reading
  : T extends { blanks: unknown } ? Blank[]
 : T extends { rows: unknown } ? Column[]
 : T extends { names: unknown } ? Names
  : T extends { screen: unknown }
    ? Screen
    : T extends { walk: unknown }
      ? Walk
      : T extends "builtIns"
        ? BuiltIn[]
        : string;

export type Reply<T> = { value: T; error?: undefined } | { error: Problem; value?: undefined };

/** An error or a note. */
export interface Problem {
  message: string;
  help?: string | null;
  span?: [number, number] | null;
  line?: number | null;
  canSimulate?: boolean;
  dialect?: string | null;
  /** Each with the whole text as it would then be. */
  fixes?: { label: string; text: string }[] | null;
}

/** What a network's file has to choose from. */
export interface Names {
  columns: string[];
  attributes: string[];
  nodes: string[];
}

/** A place in a macro that needs a value. */
export interface Blank {
  name: string;
  default: string | null;
  choices: string[];
}

export interface Progress {
  task: string;
  done: number;
  /** 0 where it is not known. */
  total: number;
}

export interface Reading {
  symbols: string[];
  /** Those that are declared. */
  bounds: Bounds[];
  hasLoops: boolean;
  notes: Problem[];
}

export interface BuiltIn {
  name: string;
  signature: string;
  description: string;
  example: string;
}

/** Places are numbered in reading order. */
export interface Walk {
  occupied: number[];
  start: number | null;
  reached: number[];
  wayOut: number[];
}

/** A network, laid out. */
export interface Graph {
  nodes: string[];
  /** From 0 to 1. */
  places: [number, number][];
  terminals: number[];
  /** `share` is of the greatest importance, and `bow` of the link's length. */
  links: { ends: [number, number]; name: string; share: number | null; isOneWay: boolean; bow: number }[];
  caption: string;
}

export interface Screen {
  drawing: Graph | null;
  panels: Panel[];
  hints: string[];
  notes: string[];
  unfinished: Problem[];
  /** Whether each would change these answers. */
  switches: { view: boolean; all: boolean; exact: boolean };
  bounds: Bounds[];
}

export interface Bounds {
  subject: string;
  whole: boolean;
  least: number | null;
  most: number | null;
}

/** One with no questions sums up those before it. */
export interface Panel {
  questions: { text: string; label: string | null; remarks: string[]; steps: Step[]; moreSteps: number }[];
  subject: string | null;
  rows: number;
  /** Of a long table, they hold only the first rows. */
  columns: Column[];
  charts: Chart[];
  maps: { values: (number | null)[][]; greatest: number }[];
}

export interface Step {
  text: string;
  latex: string[];
}

export interface Column {
  role: "name" | "key" | "value" | "exact" | "estimate" | "verdict" | "detail";
  heading: string;
  /** `null` for the columns that say what each row is. */
  series: number | null;
  right: boolean;
  texts: string[];
  latex: (string | null)[] | null;
  numbers: (number | null)[] | null;
}

export interface Chart {
  xLabel: string;
  yLabel: string;
  percent: boolean;
  bars: boolean;
  categories: string[];
  /** Where each row of the table lies. A chart of formulas has none. */
  positions: (number | null)[];
  lines: Line[];
}

export type Point = [x: number, y: number];

export interface Line {
  name: string;
  series: number;
  points: Point[];
  curve: Point[];
  estimates: [x: number, value: number, low: number, high: number][];
}
