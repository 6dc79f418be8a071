// Runs the engine off the page's thread. It is sent the compiled module first, and then one task at a time.

import { Bridge } from "./bridge.ts";
import type { Panel, Problem, Progress, Reply, Screen, Task } from "./protocol.ts";

/** A worker that is `spent` is to be replaced. */
export type Message = { progress: Progress } | { reply: Reply<unknown>; spent: boolean };

const PROGRESS_MS = 100;
/** WebAssembly never gives memory back, so a worker that has grown past this is replaced. */
const MOST_KEPT_BYTES = 200e6;

const send = (message: Message): void => self.postMessage(message);
let bridge: Promise<Bridge>;
let toldAt = 0;

function listen(step: () => Progress): void {
  if (performance.now() - toldAt < PROGRESS_MS) return;
  toldAt = performance.now();
  send({ progress: step() });
}

function crash(cause: unknown): Problem {
  const isOverflow = cause instanceof Error && /stack|recursion|out of bounds/.test(cause.message);
  const message = isOverflow
    ? "this goes too deep for a browser"
    : "the engine has stopped, most likely for lack of memory";
  return { message, help: "ask a smaller question, or use oddsmith’s command-line tool" };
}

/** Whether the page may yet ask for more of a table, which would take long to work out again. */
function holdsRows(task: Task, { value }: Reply<unknown>): boolean {
  const isLong = ({ rows, columns }: Panel): boolean => rows > (columns[0]?.texts.length ?? 0);
  if (typeof task === "string" || !value) return false;
  return "rows" in task || ("screen" in task && (value as Screen).panels.some(isLong));
}

self.onmessage = async ({ data }: MessageEvent<WebAssembly.Module | Task>) => {
  if (data instanceof WebAssembly.Module) {
    bridge = Bridge.start(data, listen);
    return;
  }
  try {
    const engine = await bridge;
    toldAt = performance.now();
    const reply = engine.run(data as Task);
    send({ reply, spent: engine.memoryBytes > MOST_KEPT_BYTES && !holdsRows(data as Task, reply) });
  } catch (cause) {
    send({ reply: { error: crash(cause) }, spent: true });
  }
};
