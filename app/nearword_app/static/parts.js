// Pieces that several views share.

import { html } from "./dom.js";
import { go, link } from "./links.js";

export const number = (value) => value.toLocaleString("en");
// Rounds down, so that only the whole is 100%. In binary, 0.29 * 100 falls just short of 29.
export const percent = (share) => `${Math.floor(share * 100 + 1e-9)}%`;
export const date = (text) => new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const counted = (count, thing) => `${number(count)} ${thing}${count === 1 ? "" : "s"}`;

export const badge = (kind, text = kind) => html("span", { class: `badge ${kind}` }, text);

export const notice = (kind, ...content) =>
  html("div", { class: `notice ${kind}`, role: kind === "error" ? "alert" : "status" }, content);

export const card = (title, aside, ...content) =>
  html("section", { class: "card" }, html("div", { class: "card-head" }, html("h2", {}, title), aside), content);

export const intro = (title, text) => html("div", { class: "intro" }, html("h1", {}, title), html("p", {}, text));

export const quoted = (text) => html("b", {}, html("bdi", {}, text));

export const hint = (...content) => html("p", { class: "muted small" }, content);

/** A form whose fields become the view's query. */
export function queryForm(view, className, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    // A text area's last line end stays, or the next line would be glued to the one before.
    const tidy = (name, value) => (event.target[name].type === "textarea" ? value : value.trim());
    go(view, Object.fromEntries([...new FormData(event.target)].map(([name, value]) => [name, tidy(name, value)])));
  };
  return html("form", { class: className, onsubmit }, content);
}

export const submit = (text) => html("button", { id: "submit", class: "primary" }, text);

export const verbatim = { autocomplete: "off", autocapitalize: "none", spellcheck: "false" };

export const wordInput = (name, label, value, placeholder) =>
  html("input", { id: name, name, value, placeholder, "aria-label": label, required: true, dir: "auto", ...verbatim });

/** A drop-down of [value, text] pairs. */
export function choice(attributes, options, chosen) {
  const items = options.map(([value, text]) => html("option", { value, selected: value === chosen }, text));
  return html("select", attributes, items);
}

export function suggestions(items, lead = "Try") {
  const chips = items.map(([text, href]) => html("a", { class: "chip", href }, text));
  return items.length > 0 && html("div", { class: "row chips" }, html("span", { class: "muted" }, lead), chips);
}

/** `rows` are `tableRow`s. */
export const table = (headings, rows) =>
  html("div", { class: "scroll" },
    html("table", {},
      html("thead", {}, html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)))),
      html("tbody", {}, rows)));

/** A narrow screen shows each cell beside its heading. */
export const tableRow = (headings, cells, attributes = {}) =>
  html("tr", attributes, cells.map((cell, at) => html("td", { "data-label": headings[at] }, html("div", {}, cell))));

export const tableOf = (headings, rows) => table(headings, rows.map((cells) => tableRow(headings, cells)));

/** Where a word came from, by the service's name for it. */
export const SOURCES = {
  accept: "accepted", spelling: "spelling", forms: "form", clicks: "clicks", teacher: "teacher", corpus: "same topic",
};

/** Scored words as links with bars. Those for which `isMarked` holds stand out. */
export function ranking(results, href = (word) => link("words", { word }), isMarked = () => false) {
  const items = results.map(({ word, score, source }) =>
    html("li", {},
      html("a", { href: href(word) },
        html("span", { class: "word" }, html(isMarked(word) ? "mark" : "bdi", {}, word)),
        html("span", { class: "muted small" }, !["corpus", "forms"].includes(source) && SOURCES[source]),
        html("progress", { value: Math.max(score, 0), "aria-hidden": "true" }),
        html("span", { class: "score" }, score.toFixed(3)))));
  return html("ol", { class: "ranking" }, items);
}

/** Says how a word got its vector. */
export function resolution({ word, match, resolved, confidence }) {
  const how = {
    exact: () => [quoted(resolved), " is in the vocabulary."],
    corrected: () => [quoted(word), " was read as ", quoted(resolved), `, with ${percent(confidence)} confidence.`],
    subword: () => [quoted(word), " is not in the vocabulary, so its meaning is only a guess."],
  };
  const mark = badge(match, match === "subword" ? "unseen" : match);
  return html("p", { class: "resolution", role: "status" }, mark, " ", how[match]());
}
