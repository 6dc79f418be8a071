// The page's handle on a worker. WebAssembly cannot be interrupted, so stopping work means replacing the worker.

import wasm from "../../generated/engine.wasm?url";
import type { Progress, Reply, Task, ValueOf } from "./protocol.ts";
import type { Message } from "./worker.ts";

/** Work that has been overtaken may still finish within this time, which keeps its worker and its cache. */
const GRACE_MS = 40;
const NOT_LOADED = { message: "the engine could not be loaded", help: "check the connection, and reload the page" };

const module = WebAssembly.compileStreaming(fetch(wasm));

/** Whether or not that has worked. */
export const loaded = module.then(
() => undefined, () => undefined);

/** Workers whose script did not load. */
const broken = new WeakSet<Worker>();

async function hire(): Promise<Worker> {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  worker.onerror = () => broken.add(worker);
  worker.postMessage(await module);
  return worker;
}

let spare = hire();

interface Job {
  task: Task;
  /** With nothing, if the job was stopped or overtaken. */
  settle(reply?: Reply<never>): void;
  listen?: (progress: Progress) => void;
}

export class Engine {
  #worker?: Promise<Worker>;
  #running?: Job;
  #waiting?: Job;
  #grace?: number;

  /** Overtakes whatever was asked before. */
  ask<T extends Task>(task: T, listen?: Job["listen"]): Promise<Reply<ValueOf<T>> | undefined> {
    return new Promise((settle) => {
      this.#running?.settle();
      this.#waiting?.settle();
      this.#waiting = { task, settle, listen };
      if (!this.#running) this.#startNext();
      else this.#grace ??= window.setTimeout(() => this.#finish(true), GRACE_MS);
    });
  }

  stop(): void {
    this.#waiting?.settle();
    this.#waiting = undefined;
    if (this.#running) this.#finish(true);
  }

  /** Gives up the worker too. */
  close(): void {
    this.stop();
    this.#finish(true);
  }

  #startNext(): void {
    const job = (this.#running = this.#waiting);
    this.#waiting = undefined;
    if (!job) return;
    if (!this.#worker) [this.#worker, spare] = [spare, hire()];
    const end = (reply: Reply<unknown>, spent: boolean): void => {
      if (this.#running !== job) return;
      job.settle(reply as Reply<never>);
      this.#finish(spent);
    };
    const fail = (): void => end({ error: NOT_LOADED }, true);
    this.#worker.then((worker) => {
      if (broken.has(worker)) return fail();
      worker.onerror = fail;
      worker.onmessage = ({ data }: MessageEvent<Message>) =>
        "reply" in data ? end(data.reply, data.spent) : job.listen?.(data.progress);
      worker.postMessage(job.task);
    }, fail);
  }

  #finish(replaces: boolean): void {
    window.clearTimeout(this.#grace);
    this.#grace = undefined;
    this.#running?.settle();
    if (replaces) {
      this.#worker?.then((worker) => worker.terminate(), console.error);
      this.#worker = undefined;
    }
    this.#startNext();
  }
}

/** On a worker of its own. */
export async function askOnce<T extends Task>(task: T): Promise<Reply<ValueOf<T>> | undefined> {
  const engine = new Engine();
  const reply = await engine.ask(task);
  engine.close();
  return reply;
}

let table: Promise<ValueOf<"builtIns">> | undefined;

export function builtIns(): Promise<ValueOf<"builtIns">> {
  return (table ??= askOnce("builtIns").then((reply) => reply?.value ?? []));
}
