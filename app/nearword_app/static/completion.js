// A search box that offers completions. A <datalist> would hide those that forgive a slip.

import { get } from "./api.js";
import { html, show } from "./dom.js";

const PAUSE_MS = 80;

export function withCompletion(input, model) {
  const list = html("ul", { id: "completions", role: "listbox", "aria-label": "Completions", hidden: true });
  let [texts, chosen, asked] = [[], -1, 0];

  const offer = (offered, at = -1) => {
    [texts, chosen] = [offered, at];
    show(list, texts.map((text, at) =>
      html("li", { id: `completion-${at}`, role: "option", "aria-selected": String(at === chosen), onclick: () => take(text) },
        html("bdi", {}, text))));
    list.hidden = !texts.length;
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", list.children[chosen]?.id ?? "");
  };
  const close = () => {
    asked += 1; // a reply that is still on its way is no longer wanted
    offer([]);
  };
  const take = (text) => {
    input.value = text;
    input.form.requestSubmit();
  };

  input.addEventListener("input", () => {
    const turn = (asked += 1);
    offer(texts);
    setTimeout(async () => {
      if (turn !== asked) return;
      // The search itself will show any error.
      const reply = await get("complete", { model, q: input.value, k: 7 }).catch(() => null);
      if (turn === asked) offer(reply?.results.map(({ text }) => text) ?? []);
    }, PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !texts.length) return;
    if (step) offer(texts, Math.max(-1, Math.min(chosen + step, texts.length - 1)));
    else if (event.key === "Enter" && chosen >= 0) take(texts[chosen]);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the box would close first
  const roles = { role: "combobox", "aria-controls": list.id, "aria-autocomplete": "list", "aria-expanded": false };
  for (const [name, value] of Object.entries(roles)) input.setAttribute(name, value);
  return html("div", { class: "completing" }, input, list);
}
