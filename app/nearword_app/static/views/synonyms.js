// Reviews the synonym rules, a pair to a row.

import { get } from "../api.js";
import { download, html, show } from "../dom.js";
import { go, here, rewrite } from "../links.js";
import { keyOf } from "../lists.js";
import { badge, card, choice, counted, hint, number, quoted, table, tableRow, verbatim } from "../parts.js";
import { Review } from "../review.js";
import { action, attempt, later } from "../waiting.js";

const PAGE = 50;
const HEADINGS = ["Rule", "Why", "Score", "Uses", ""];
const KINDS = {
  misspellings: "a misspelling", forms: "another form", clicks: "customers' clicks", related: "same topic",
  accepted: "your team",
};
const FILTERS = {
  all: ["All", (rule) => !rule.dropped],
  open: ["Undecided", (rule) => !rule.dropped && !rule.verdict],
  new: ["New", (rule) => rule.new],
  dropped: ["Dropped", (rule) => rule.dropped],
  accepted: ["Accepted", (rule) => rule.verdict === "accepted"],
  rejected: ["Rejected", (rule) => rule.verdict === "rejected"],
};
const ORDERS = {
  usual: ["File order", () => 0],
  weakest: ["Lowest score first", (a, b) => (a.score ?? 2) - (b.score ?? 2)],
  strongest: ["Highest score first", (a, b) => (b.score ?? -2) - (a.score ?? -2)],
  word: ["A to Z", (a, b) => a.word.localeCompare(b.word)],
};
const VERDICTS = { a: "accepted", r: "rejected", u: null };
const MOVES = { arrowdown: 1, j: 1, arrowup: -1, k: -1 };

export function synonyms({ query, model, version }) {
  const path = `models/${model.name}@${version.version}/synonyms`;
  const kinds = query.related ? { kind: ["misspellings", "forms", "clicks", "related"] } : {};
  const save = (text, suffix, type, query) =>
    action(text, async () => download(`${model.name}-v${version.version}-synonyms.${suffix}`, type, await get(path, query)));
  const onchange = (event) => go("synonyms", { ...here().query, related: event.target.checked && 1 });
  const review = new Review(model.name, () => get(path, { format: "json", ...kinds }));
  return card("Synonym rules",
    html("div", { class: "row" }, save("Download the rules", "txt", "text/plain"),
      save("As a spreadsheet", "csv", "text/csv", { format: "csv", ...kinds })),
    html("div", { class: "stack" },
      hint("A search for the first word also finds the second. The file holds each rule unless you reject it. ",
        `Accepting keeps a rule through retraining. Both apply to every search of ${model.name} at once.`),
      html("label", { class: "check" },
        html("input", { id: "related", type: "checkbox", checked: Boolean(query.related), onchange }),
        "Also suggest words on the same topic. These reach the file only if you accept them."),
      later(() => review.read().then(() => reviewer(review, version.changes?.compared_with)))));
}

function reviewer(review, earlier) {
  const [summary, grid] = [html("p", { class: "summary", role: "status" }), table(HEADINGS, [])];
  const [body, more] = [grid.querySelector("tbody"), html("button", { onclick: () => extend() }, "Show more")];
  const filters = filterForm(review, () => select());
  let listed = [];

  // A row stays where it is when it is decided, until the filters change.
  const select = () => {
    const { find, show: filter, kind, sort } = Object.fromEntries(new FormData(filters));
    const isShown = (rule) =>
      keyOf([rule.word, rule.synonym]).includes(keyOf(find.trim())) && FILTERS[filter || "all"][1](rule) &&
        (!kind || rule.kind === kind);
    listed = review.rules.filter(isShown).sort(ORDERS[sort || "usual"][1]);
    show(body);
    extend();
    body.rows[0]?.setAttribute("tabindex", 0);
  };
  const extend = () => {
    body.append(...listed.slice(body.rows.length, body.rows.length + PAGE).map(() => html("tr", { tabindex: -1 })));
    more.hidden = body.rows.length === listed.length;
    redraw();
  };
  const redraw = () => {
    [...body.rows].forEach((row, at) => fill(row, listed[at], (verdict) => judge(row, verdict)));
    const count = (filter) => number(review.rules.filter(FILTERS[filter][1]).length);
    show(summary, html("b", {}, counted(listed.length, "pair")),
      ` listed. In all, ${count("accepted")} accepted and ${count("rejected")} rejected`,
      review.isCompared && `; ${count("new")} new and ${count("dropped")} dropped since version ${earlier}`, ".");
  };
  const judge = (row, verdict) => {
    const rule = listed[row.sectionRowIndex];
    row.focus();
    attempt(() => review.decide(rule, verdict, redraw));
  };
  body.addEventListener("keydown", (event) => {
    // A keyboard that is set to another alphabet has the letters in their usual places.
    const key = (/^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
    const [row, isVerdict] = [event.target.closest("tr"), key in VERDICTS];
    if (event.ctrlKey || event.metaKey || event.altKey || !(isVerdict ? !event.repeat : key in MOVES)) return;
    event.preventDefault();
    if (isVerdict) judge(row, VERDICTS[key]);
    const next = row.sectionRowIndex + (MOVES[key] ?? (VERDICTS[key] ? 1 : 0));
    if (next === body.rows.length) extend();
    body.rows[next]?.focus();
  });
  select();
  const keys = [["↓ ↑", "move"], ["A", "accept"], ["R", "reject"], ["U", "undo"]];
  return [
    filters,
    html("div", { class: "row spread" }, summary,
      html("p", { class: "muted small keys" }, "Click a row, then ",
        keys.map(([key, does]) => [html("kbd", {}, key), ` ${does} `]))),
    html("div", { class: "rules" }, grid),
    more,
  ];
}

/** The filters are kept in the address, but need no call. */
function filterForm(review, onChange) {
  const { query } = here();
  const menu = (name, label, options) => choice({ id: name, name, "aria-label": label }, options, query[name]);
  const named = (choices) => Object.entries(choices).map(([value, [text]], at) => [at ? value : "", text]);
  const kinds = Object.entries(KINDS).filter(([kind]) => review.rules.some((rule) => rule.kind === kind));
  const oninput = () => {
    rewrite("synonyms", { ...here().query, ...Object.fromEntries(new FormData(form)) });
    onChange();
  };
  const form = html("form", { class: "row filters", oninput, onsubmit: (event) => event.preventDefault() },
    html("input", { id: "find", name: "find", type: "search", value: query.find, placeholder: "Find a word",
      "aria-label": "Find a word", ...verbatim }),
    menu("show", "Show", named(FILTERS)), menu("kind", "Reason", [["", "Any reason"], ...kinds]),
      menu("sort", "Sort", named(ORDERS)));
  return form;
}

function fill(row, rule, judge) {
  const { word, synonym, kind, score, word_count, synonym_count, verdict, state } = rule;
  if (row.drawn === (row.drawn = JSON.stringify(rule))) return;
  const button = (text, verdict) => html("button", { tabindex: -1, onclick: () => judge(verdict) }, text);
  const cells = [
    html("div", { class: "row term" }, html("span", { class: "pair" }, quoted(word), " → ", quoted(synonym)),
      rule.new && badge("pinned", "new"), rule.dropped && badge("warning", "dropped")),
    KINDS[kind],
    score?.toFixed(2),
    kind && `${number(word_count)} → ${number(synonym_count)}`,
    html("div", { class: "row verdict" },
      state && badge(state === "saving" ? state : "error", state),
      !state && verdict && badge(verdict, verdict === "removed" ? "went with another" : verdict),
      verdict ? verdict !== "removed" && button("Undo", null) : [button("Accept", "accepted"), button("Reject", "rejected")]),
  ];
  row.className = verdict ?? "";
  show(row, [...tableRow(HEADINGS, cells).children]);
}
