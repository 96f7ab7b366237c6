// What a search query becomes, and the buttons that overrule it.

import { get } from "../api.js";
import { withCompletion } from "../completion.js";
import { html } from "../dom.js";
import { examples } from "../examples.js";
import { link, reload } from "../links.js";
import { changeList, decide, keyOf, readLists } from "../lists.js";
import {
  badge, card, hint, intro, number, percent, queryForm, quoted, SOURCES, submit, suggestions, tableOf, verbatim, wordInput,
} from "../parts.js";
import { action, attempt, later } from "../waiting.js";

const LISTED = 10;
const DECISIONS = {
  accept: (word, other) => [quoted(word), " also finds ", quoted(other)],
  reject: (word, other) => [quoted(word), " and ", quoted(other), " are kept apart"],
  corrections: (word, other) => [quoted(word), " is always read as ", quoted(other)],
  protect: (word) => [quoted(word), " is never corrected"],
  block: (word) => [quoted(word), " is never offered"],
};

export function search({ query, model }) {
  const input = wordInput("q", "Query", query.q, "Type what a customer would");
  input.type = "search";
  const form = queryForm("search", "row search", withCompletion(input, query.model), submit("Search"));
  if (query.q) return [form, later(() => answer(query, model.name))];
  return html("div", { class: "hero stack" },
    intro("Try a search", "See how a query is corrected and widened before your search engine gets it, and put right what is wrong."),
    form,
    examples(query.model, ({ queries }) => queries.map((q) => [q, link("search", { q })])));
}

async function answer({ model, q }, name) {
  const [reply, lists] = await Promise.all([get("expand", { model, q }), readLists(name)]);
  const overrule = (list, entry) => decide(name, list, entry).then(reload);
  const rows = reply.terms.map((term, at) => [
    reading(term, lists),
    term.weight.toFixed(2),
    term.related.length > 0 && html("div", { class: "row" }, term.related.map((each) => related(term, each, overrule))),
    html("div", { class: "row" }, spelling(term, lists, overrule),
      otherReadings(q, reply, at).map(([typed, meant]) =>
        action(`Always ${typed} → ${meant}`, () => overrule("corrections", [typed, meant])))),
  ]);
  const isCorrected = reply.corrected !== q;
  return [
    html("div", { class: "answer", tabindex: -1 },
      hint(isCorrected ? `Corrected, with ${percent(reply.confidence)} confidence` : "Nothing to correct"),
      html("h1", { dir: "auto" }, reply.corrected)),
    suggestions(reply.alternatives.map(({ text, confidence }) =>
      [`${text} · ${percent(confidence)}`, link("search", { q: text })]), "Or"),
    card("Terms", null,
      rows.length ? tableOf(["Term", "Weight", "Also finds", "Spelling"], rows) : hint("This query holds no words."),
      hint(`A weight says how much a word counts beside the others. Your changes apply to every search of ${name} at once.`)),
    decisions(name, lists, reply.terms),
  ];
}

const isProtected = (term, lists) => lists.protect.some((word) => keyOf(word) === keyOf(term.text));

function reading(term, lists) {
  const { text, match, resolved, required } = term;
  return html("div", { class: "row term" },
    match === "corrected" ? html("span", {}, html("bdi", { class: "muted" }, text), " → ", quoted(resolved)) : quoted(text),
    isProtected(term, lists) && badge("pinned", "protected"),
    !resolved && badge("warning", "unseen"),
    !required && badge("optional"));
}

function related({ text, resolved }, { word, weight, source }, overrule) {
  // The service judges another spelling against what was typed, and any other word against what was meant.
  const pair = [source === "spelling" ? text : (resolved ?? text), word];
  return html("span", { class: "chip related" },
    html("bdi", {}, word), html("span", { class: "muted small" }, `${weight.toFixed(2)} ${SOURCES[source]}`),
    action("×", () => overrule("reject", pair),
      { class: "quiet", title: "Reject", "aria-label": `Reject ${word} for ${text}` }));
}

function spelling(term, lists, overrule) {
  const { text, resolved, match } = term;
  const input = html("input", {
    value: match === "corrected" && resolved, "aria-label": `Correct ${text} to`, placeholder: "Correct to…", required: true,
    maxlength: 255, pattern: ".*[\\p{L}\\p{N}].*", title: "A word or a few", ...verbatim,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(() => overrule("corrections", [text, input.value]));
  };
  return [
    html("form", { class: "force", onsubmit }, input, html("button", {}, "Always correct")),
    match !== "exact" && !isProtected(term, lists) &&
      action("Keep as typed", () => overrule("protect", text), { "aria-label": `Keep ${text} as typed` }),
  ];
}

/** The alternatives that differ in one term, or in it and the next, as [typed, meant]. */
function otherReadings(q, { terms, corrected, alternatives }, at) {
  return alternatives.flatMap(({ text }) => {
    const [was, meant] = difference(corrected, text);
    const span = [1, 2].map((length) => terms.slice(at, at + length))
      .find((span) => span.map((term) => term.resolved ?? keyOf(term.text)).join(" ") === keyOf(was));
    // The service counts characters, and a string's own indexes count halves of some.
    const typed = span && [...q].slice(span[0].start, span.at(-1).end).join("");
    return typed && meant && keyOf(typed) !== keyOf(meant) ? [[typed, meant]] : [];
  });
}

/** What is left of two texts without the words that both begin and end with. */
function difference(one, other) {
  const [a, b] = [one.split(/\s+/), other.split(/\s+/)];
  while (a.length && a[0] === b[0]) [a, b].forEach((words) => words.shift());
  while (a.length && a.at(-1) === b.at(-1)) [a, b].forEach((words) => words.pop());
  return [a.join(" "), b.join(" ")];
}

/** Those that name a word of this query come first, and then each list's newest. */
function decisions(name, lists, terms) {
  const asked = new Set(terms.flatMap(({ text, resolved }) => [text, resolved ?? text]).map(keyOf));
  const all = Object.entries(lists).flatMap(([list, entries]) =>
    entries.map((entry, at) => ({ list, entry, age: entries.length - at,
      applies: [entry].flat().some((word) => asked.has(keyOf(word))) })));
  const shown = all.sort((a, b) => b.applies - a.applies || a.age - b.age).filter(({ applies }, at) => applies || at < LISTED);
  const items = shown.map(({ list, entry }) =>
    html("li", { class: "row" },
      html("span", { class: "grow" }, DECISIONS[list](...[entry].flat())),
      action("Undo", () => changeList(name, list, { remove: [entry] }).then(reload))));
  return all.length > 0 && card("Your team's decisions", null,
    html("ul", { class: "lines" }, items),
    all.length > shown.length && hint(`${number(all.length - shown.length)} more. Search for a word to see those about it.`));
}
