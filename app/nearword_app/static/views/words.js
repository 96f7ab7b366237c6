// A word's neighbours, as a list and as a map.

import { similar } from "../api.js";
import { html } from "../dom.js";
import { found } from "../errors.js";
import { examples } from "../examples.js";
import { link } from "../links.js";
import { card, hint, intro, number, queryForm, ranking, resolution, submit, suggestions, wordInput } from "../parts.js";
import { plotCard } from "../scatter.js";
import { later } from "../waiting.js";

const LISTED = 14;
const PLOTTED = 30;

const chip = (word) => [word, link("words", { word })];

export function words({ query, version }) {
  const form = queryForm("words", "row search",
    wordInput("word", "Word", query.word, "Type a word, even a misspelt one"), submit("Look up"));
  if (query.word) return [form, later(() => neighbours(query))];
  return html("div", { class: "hero stack" },
    intro("Which words are near?",
      `This version knows ${number(version.words)} words. Look one up, then click a neighbour to walk on.`),
    form,
    examples(query.model, ({ topics }) => topics.map(([word]) => chip(word))));
}

/** Resolves to the reply, with its one item spread into it. Throws if the word is unknown. */
export async function lookUp(model, word, k) {
  const { items: [item], ...reply } = await similar(model, [word], k);
  return { ...reply, ...found(item) };
}

export async function neighbourhood({ model, version, word, resolved, results }) {
  const focus = resolved ?? word;
  // An accepted synonym may be a word that the model lacks, or several.
  const reply = await similar(`${model}@${version}`, [focus, ...results.map(({ word }) => word)], 1);
  return plotCard("Neighbourhood", reply, reply.items.filter((item) => !item.error), { focus });
}

async function neighbours({ model, word }) {
  const near = await lookUp(model, word, PLOTTED);
  return [
    resolution(near),
    html("div", { class: "forms" }, suggestions(near.forms.map(({ word }) => chip(word)), "Its forms")),
    html("div", { class: "split" },
      card("Nearest words", hint("score"), ranking(near.results.slice(0, LISTED))),
      await neighbourhood(near)),
  ];
}
