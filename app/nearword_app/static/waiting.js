// Shows what waits for the service: results, things that keep changing, and the user's actions.

import { html, show } from "./dom.js";
import { failure } from "./errors.js";

const PAUSE_AFTER_ERROR_MS = 3000;
const message = document.querySelector("#message");

/** A box for what `make` gives. Until then it says that it is waiting, and after an error it offers a retry. */
export function later(make) {
  const box = html("div", { class: "stack" });
  const load = async () => {
    show(box, html("p", { class: "loading", role: "status" }, "Loading…"));
    show(box, await make().catch((error) => failure(error, load)));
    box.dispatchEvent(new Event("loaded", { bubbles: true }));
  };
  load();
  return box;
}

/** Repeats `step` until the view is left. Gives a box that shows what goes wrong meanwhile. */
export function poll(signal, pause, step) {
  const trouble = html("div");
  const next = async () => {
    if (signal.aborted) return;
    const error = await step().then(() => null, (error) => error);
    // Asking again by itself would reopen a dialog that was just cancelled.
    show(trouble, error && failure(error, error.wantsKey && next));
    if (!error?.wantsKey) setTimeout(next, error ? PAUSE_AFTER_ERROR_MS : pause);
  };
  setTimeout(next, pause);
  return trouble;
}

/** Shows a notice in a box that stays on screen, with a button that takes it away. */
export function tell(notice, box = message) {
  notice?.append(html("button", { class: "quiet", "aria-label": "Dismiss", onclick: () => show(box) }, "×"));
  show(box, notice);
}

/** Does something that the user asked for, and tells of its error. */
export function attempt(act) {
  tell(null);
  return act().catch((error) => tell(failure(error, () => attempt(act))));
}

export const action = (text, act, attributes = {}) =>
  html("button", { type: "button", ...attributes, onclick: () => attempt(act) }, text);
