// A word's neighbours, as a list and as a map.

import { similar } from "../api.js";
import { html } from "../dom.js";
import { link } from "../links.js";
import { card, intro, number, orError, queryForm, ranking, resolution, suggestions, wordInput } from "../parts.js";
import { plotCard } from "../scatter.js";

const LISTED = 14;
const PLOTTED = 30;

export async function words({ query, version }) {
  const form = queryForm("words", "row search",
    wordInput("word", "Word", query.word, "Type a word, even a misspelt one"),
    html("button", { class: "primary" }, "Look up"));
  if (query.word) return [form, await orError(() => neighbours(query))];

  const size = version ? `This version knows ${number(version.words)} words. ` : "";
  const sample = [...new Set(version?.corpus?.sample)].filter((word) => /^\p{L}+$/u.test(word));
  const longest = sample.sort((a, b) => b.length - a.length).slice(0, 4);
  return html("div", { class: "hero stack" },
    intro("Which words are near?", `${size}Look one up, then click a neighbour to walk on.`),
    form,
    suggestions(longest.map((word) => [word, link("words", { word })])));
}

/** Resolves to the reply, with its one item spread into it. Throws if the word is unknown. */
export async function lookUp(model, word, k) {
  const { items: [item], ...reply } = await similar(model, [word], k);
  if (item.error) throw new Error(item.error.detail);
  return { ...reply, ...item };
}

export function neighbourhood(found) {
  const focus = found.resolved ?? found.word;
  return plotCard("Neighbourhood", found, [focus, ...found.results.map(({ word }) => word)], { focus });
}

async function neighbours({ model, word }) {
  const found = await lookUp(model, word, PLOTTED);
  const list = card("Nearest words", html("span", { class: "muted small" }, "cosine"), ranking(found.results.slice(0, LISTED)));
  return [resolution(found), html("div", { class: "split" }, list, await neighbourhood(found))];
}
