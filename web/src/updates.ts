// Keeps the site for use offline, and offers a new release once all of it has arrived.

import { Workbox } from "workbox-window";
import { button } from "./controls.ts";
import { fill } from "./dom.ts";

/** It fetches every file, which can wait until the first answer has been shown. */
const DELAY_MS = 1000;

export function watchForUpdates(banner: HTMLElement): void {
  if (!("serviceWorker" in navigator)) return;
  const worker = new Workbox("offline.js");
  worker.addEventListener("waiting", () =>
    fill(
      banner,
      "A new version of oddsmith is ready.",
      button("Update", () => worker.messageSkipWaiting()),
    ),
  );
  // The files of the old release are gone, so every tab reloads. Its address and its draft hold its work.
  let isKept = Boolean(navigator.serviceWorker.controller);
  navigator.serviceWorker.addEventListener("controllerchange", () => (isKept ? location.reload() : (isKept = true)));
  window.setTimeout(() => worker.register().catch(console.warn), DELAY_MS);
}
