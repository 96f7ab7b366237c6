// Keeps the user's place, on the screen and on the keyboard, while a view is drawn again.

import { show } from "./dom.js";

const main = document.querySelector("main");
const scrolls = new Map(); // by history entry
let entry = null;
let refocus = () => {};

history.scrollRestoration = "manual";
main.addEventListener("loaded", () => document.activeElement === main && refocus());

/** Shows a view. One that was not in the history starts at the top, unless it `stays` where the last was. */
export function showView(content, stays) {
  scrolls.set(entry, scrollY);
  if (!history.state) history.replaceState(Math.random(), "");
  const top = scrolls.get((entry = history.state)) ?? (stays ? scrollY : 0);
  // The results come later, and until then the page would be too short to scroll so far.
  document.body.style.minHeight = top ? `${top + innerHeight}px` : "";

  const focused = document.activeElement;
  const { id, type, selectionStart, selectionEnd } = focused;
  show(main, content);
  scrollTo(0, top);
  if (focused.isConnected && ![document.body, main].includes(focused)) return;
  if (focused !== main) {
    refocus = () => {
      const same = id && document.getElementById(id);
      const first = main.querySelector(focused === document.body ? ".hero .search input" : ".ranking a, .answer");
      (same || first || main).focus({ preventScroll: true });
      if (same && type === "text") same.select();
      else if (same && selectionEnd != null) same.setSelectionRange(selectionStart, selectionEnd);
    };
  }
  refocus();
}
