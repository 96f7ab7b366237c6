// Pieces that several views share.

import { call } from "./api.js";
import { html, show } from "./dom.js";
import { go, link } from "./links.js";

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.floor(share * 100)}%`;
export const date = (text) => new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const badge = (kind, text = kind) => html("span", { class: `badge ${kind}` }, text);

export const notice = (kind, ...content) =>
  html("div", { class: `notice ${kind}`, role: kind === "error" ? "alert" : "status" }, content);

export const card = (title, aside, ...content) =>
  html("section", { class: "card" }, html("div", { class: "card-head" }, html("h2", {}, title), aside), content);

export const intro = (title, text) => html("div", { class: "intro" }, html("h1", {}, title), html("p", {}, text));

/** What `make` gives, or its error as a notice. */
export const orError = (make) => make().catch((error) => notice("error", error.message));

/** A form whose fields become the view's query. */
export function queryForm(view, className, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(view, Object.fromEntries([...new FormData(event.target)].map(([name, value]) => [name, value.trim()])));
  };
  return html("form", { class: className, onsubmit }, content);
}

export const verbatim = { autocomplete: "off", autocapitalize: "none", spellcheck: "false" };

export const wordInput = (name, label, value, placeholder) =>
  html("input", { id: name, name, value, placeholder, "aria-label": label, required: true, dir: "auto", ...verbatim });

/** A drop-down of [value, text] pairs. */
export function choice(attributes, options, chosen) {
  const items = options.map(([value, text]) => html("option", { value, selected: value === chosen }, text));
  return html("select", attributes, items);
}

export function suggestions(items) {
  const chips = items.map(([text, href]) => html("a", { class: "chip", href }, text));
  return items.length > 0 && html("div", { class: "row chips" }, html("span", { class: "muted" }, "Try"), chips);
}

export const table = (headings, rows) =>
  html("div", { class: "scroll" },
    html("table", {},
      html("thead", {}, html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)))),
      html("tbody", {}, rows.map((cells) =>
        html("tr", {}, cells.map((cell, at) => html("td", { "data-label": headings[at] }, cell)))))));

/** Scored words as links with bars. Those for which `isMarked` holds stand out. */
export function ranking(results, href = (word) => link("words", { word }), isMarked = () => false) {
  const items = results.map(({ word, score }) =>
    html("li", {},
      html("a", { href: href(word) },
        html("span", { class: "word" }, html(isMarked(word) ? "mark" : "bdi", {}, word)),
        html("progress", { value: Math.max(score, 0), "aria-hidden": "true" }),
        html("span", { class: "score" }, score.toFixed(3)))));
  return html("ol", { class: "ranking" }, items);
}

/** Says how a word got its vector. */
export function resolution({ word, match, resolved, confidence }) {
  const quoted = (text) => html("b", {}, html("bdi", {}, text));
  const how = {
    exact: () => [quoted(resolved), " is in the vocabulary."],
    corrected: () => [quoted(word), " was read as ", quoted(resolved), `, with ${percent(confidence)} confidence.`],
    subword: () => [quoted(word), " is not in the vocabulary; its vector comes from its character n-grams."],
  };
  return html("p", { class: "resolution", role: "status" }, badge(match), " ", how[match]());
}

/** A button that makes a call, and shows the error beside itself if that fails. */
export function action(text, attributes, act) {
  const error = html("div");
  const onclick = async () => show(error, await orError(async () => void (await act())));
  return html("div", { class: "stack action" }, html("button", { ...attributes, onclick }, text), error);
}

export function promoteButton(text, name, version) {
  return action(text, {}, async () => {
    if (!confirm(`Make version ${version} of ${name} live? Lookups will use it at once.`)) return;
    await call("PUT", `models/${name}/live`, { body: { version } });
    go("versions", { model: name });
  });
}
