// A model's versions: two compared side by side, and which one is live.

import { call } from "../api.js";
import { html } from "../dom.js";
import { failure } from "../errors.js";
import { go, link } from "../links.js";
import {
  badge, card, choice, date, hint, number, percent, queryForm, ranking, resolution, submit, suggestions, tableOf, wordInput,
} from "../parts.js";
import { action, later } from "../waiting.js";
import { evaluations } from "./evaluation.js";
import { lookUp } from "./words.js";

export function versions({ query, model, version }) {
  const headings = ["Version", "Made", "How", "Words", "Scores", "Change", ""];
  return [
    card(`Versions of ${model.name}`, null, tableOf(headings, model.versions.map((each) => cells(model, each)))),
    model.versions.length > 1
      ? comparer(query, model, version)
      : hint("Train it again, and two versions can be compared here side by side."),
    evaluations(model, version),
  ];
}

export function promoteButton(text, name, { version, was_live, held_back }) {
  const warning = was_live ? [] : ["It was held back.", ...held_back];
  return action(text, async () => {
    if (!confirm([`Make version ${version} of ${name} live? Lookups will use it at once.`, ...warning].join("\n"))) return;
    await call("PUT", `models/${name}/live`, { body: { version } });
    go("versions", { model: name });
  });
}

function cells(model, shown) {
  const { version, live, was_live, held_back, pinned, job, created_at, options, dim, words, scores, changes } = shown;
  const lines = (texts) => (texts.length ? texts.map((text) => html("div", {}, text)) : "–");
  return [
    [
      html("div", { class: "row" }, html("b", {}, `v${version}`),
        live && badge("live"), !was_live && badge("warning", "held back"), pinned && badge("pinned")),
      !was_live && html("div", { class: "reasons" }, held_back.map((reason) => hint(reason))),
    ],
    html("a", { href: link("train", { job }) }, date(created_at)),
    `${options?.algorithm ?? "imported"}, dim ${dim}`,
    number(words),
    lines(Object.entries(scores).map(([name, { score }]) => `${name}: ${score?.toFixed(3) ?? "–"}`)),
    lines(changes ? [
      `+${number(changes.words_gained.count)} −${number(changes.words_lost.count)} words from v${changes.compared_with}`,
      changes.neighbour_overlap !== null && `${percent(changes.neighbour_overlap)} of neighbours kept`,
    ] : []),
    !live && promoteButton(`${was_live && version < model.live ? "Roll back to" : "Promote"} v${version}`, model.name, shown),
  ];
}

function comparer(query, model, version) {
  const numbers = model.versions.map(({ version }) => String(version));
  const { word, right = version.live ? numbers[0] : String(version.version) } = query;
  const left = query.left ?? [String(model.live), ...numbers].find((each) => numbers.includes(each) && each !== right);
  const options = model.versions.map(({ version, live }) => [String(version), `v${version}${live ? " (live)" : ""}`]);
  const compared = (word) => link("versions", { word, left, right });
  const moved = model.versions.find(({ version }) => String(version) === right)?.changes?.moved_most ?? [];
  return [
    queryForm("versions", "row search",
      wordInput("word", "Word to compare", word, "Compare a word's neighbours"),
      choice({ id: "left", name: "left", "aria-label": "Left version" }, options, left),
      choice({ id: "right", name: "right", "aria-label": "Right version" }, options, right),
      submit("Compare")),
    word
      ? later(() => comparison(model, word, [left, right], compared))
      : suggestions(moved.slice(0, 8).map(({ word }) => [word, compared(word)]), `Moved most in v${right}`),
  ];
}

async function comparison(model, word, numbers, compared) {
  const sides = await Promise.all(numbers.map((version) =>
    lookUp(`${model.name}@${version}`, word, 12).catch((error) => (error.mayPass ? Promise.reject(error) : failure(error)))));
  const columns = sides.map((side, at) => {
    const others = sides[1 - at].results?.map((result) => result.word);
    return card(`Version ${numbers[at]}`, numbers[at] === String(model.live) && badge("live"),
      side.results ? [resolution(side), ranking(side.results, compared, (word) => others?.includes(word) === false)] : side);
  });
  return [html("div", { class: "halves" }, columns), hint(html("mark", {}, "Marked"), " words are in one list only.")];
}
