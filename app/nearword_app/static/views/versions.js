// A model's versions: two compared side by side, and which one is live.

import { html } from "../dom.js";
import { link } from "../links.js";
import {
  badge, card, choice, date, number, orError, percent, promoteButton, queryForm, ranking, resolution, suggestions,
  table, wordInput,
} from "../parts.js";
import { lookUp } from "./words.js";

export async function versions({ query, model }) {
  const numbers = model.versions.map(({ version }) => String(version));
  const list = card(`Versions of ${model.name}`, null,
    table(["Version", "Made", "How", "Words", "Scores", "Change", ""], model.versions.map((each) => cells(model, each))));
  if (numbers.length === 1) {
    return [list, html("p", { class: "placeholder" }, "Train it again, and two versions can be compared here side by side.")];
  }
  const { word, right = numbers[0] } = query;
  const left = query.left ?? [String(model.live), ...numbers].find((each) => numbers.includes(each) && each !== right);
  const options = model.versions.map(({ version, live }) => [String(version), `v${version}${live ? " (live)" : ""}`]);
  const compared = (word) => link("versions", { word, left, right });
  const moved = model.versions.find(({ version }) => String(version) === right)?.changes?.moved_most ?? [];
  return [
    list,
    queryForm("versions", "row search",
      wordInput("word", "Word to compare", word, "Compare a word's neighbours"),
      choice({ id: "left", name: "left", "aria-label": "Left version" }, options, left),
      choice({ id: "right", name: "right", "aria-label": "Right version" }, options, right),
      html("button", { class: "primary" }, "Compare")),
    word
      ? await comparison(model, word, [left, right], compared)
      : suggestions(moved.slice(0, 8).map(({ word }) => [word, compared(word)])),
  ];
}

function cells(model, { version, live, pinned, job, created_at, options, dim, words, scores, changes }) {
  const lines = (texts) => (texts.length ? html("div", {}, texts.map((text) => html("div", {}, text))) : "–");
  return [
    html("div", { class: "row" }, html("b", {}, `v${version}`), live && badge("live"), pinned && badge("pinned")),
    html("a", { href: link("train", { job }) }, date(created_at)),
    `${options?.algorithm ?? "imported"}, dim ${dim}`,
    number(words),
    lines(Object.entries(scores).map(([name, { score }]) => `${name}: ${score?.toFixed(3) ?? "–"}`)),
    lines(changes ? [
      `+${number(changes.words_gained.count)} −${number(changes.words_lost.count)} words from v${changes.compared_with}`,
      `${percent(changes.neighbour_overlap)} of neighbours kept`,
    ] : []),
    !live && promoteButton(version < model.live ? `Roll back to v${version}` : `Promote v${version}`, model.name, version),
  ];
}

async function comparison(model, word, numbers, compared) {
  const sides = await Promise.all(numbers.map((version) => orError(() => lookUp(`${model.name}@${version}`, word, 12))));
  const columns = sides.map((side, at) => {
    const others = sides[1 - at].results?.map((result) => result.word);
    return card(`Version ${numbers[at]}`, numbers[at] === String(model.live) && badge("live"),
      side.results ? [resolution(side), ranking(side.results, compared, (word) => others?.includes(word) === false)] : side);
  });
  return [
    html("div", { class: "halves" }, columns),
    html("p", { class: "muted small" }, html("mark", {}, "Marked"), " words are in one list only."),
  ];
}
