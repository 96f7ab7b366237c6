// A map of chosen words, with arrows between pairs.

import { similar } from "../api.js";
import { html } from "../dom.js";
import { link } from "../links.js";
import { notice, orError, queryForm, resolution, suggestions, verbatim } from "../parts.js";
import { plotCard } from "../scatter.js";
import { lookUp, neighbourhood } from "./words.js";

const MOST_WORDS = 300;
const EXAMPLES = Object.entries({
  Capitals: "france -> paris\nitaly -> rome\ngermany -> berlin\nspain -> madrid\nrussia -> moscow\njapan -> tokyo\negypt -> cairo",
  Comparatives: "big -> bigger\nsmall -> smaller\nfast -> faster\nslow -> slower\nstrong -> stronger",
  Topics: "car, truck, bus, train\ndog, cat, horse, sheep\npiano, guitar, violin, drum",
});

export async function plot({ query }) {
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const form = queryForm("plot", "card stack",
    html("h2", {}, html("label", { for: "words" }, "Words to plot")),
    html("textarea", { id: "words", name: "words", rows: 10, required: true, onkeydown, ...verbatim }, query.words),
    html("p", { class: "muted small" },
      "Separate words with commas or lines, and join a pair with ", html("code", {}, "->"),
      " for an arrow. One word alone shows its neighbourhood."),
    html("button", { class: "primary" }, "Plot"),
    suggestions(EXAMPLES.map(([name, words]) => [name, link("plot", { words })])));
  const result = query.words
    ? await orError(() => chosen(query.model, query.words))
    : html("p", { class: "placeholder" }, "Similar words lie close together, and pairs with the same relation point the same way.");
  return html("div", { class: "split" }, form, html("div", { class: "stack" }, result));
}

async function chosen(model, text) {
  const chains = text.split(/[,\n]/).map((chain) => chain.split(/->|→/).map((word) => word.trim()).filter(Boolean));
  const words = [...new Set(chains.flat())];
  if (words.length > MOST_WORDS) throw new Error(`A plot takes up to ${MOST_WORDS} words; these are ${words.length}.`);
  const reply = await similar(model, words, 1);
  // What is no phrase of the model is a list with spaces in it.
  const listed = reply.items.filter(({ word, error }) => error?.code === "several_words" && /\s/.test(word));
  if (listed.length) {
    const split = (word) => (listed.some((item) => item.word === word) ? word.replace(/\s+/g, ",") : word);
    return chosen(model, chains.map((chain) => chain.map(split).join("->")).join(","));
  }
  if (words.length === 1) return neighbourhood(await lookUp(model, words[0], 50));

  const unknown = reply.items.filter((item) => item.error).map((item) => item.word);
  const known = words.filter((word) => !unknown.includes(word));
  const pairs = chains.flatMap((chain) => chain.slice(1).map((to, at) => [chain[at], to]));
  return [
    unknown.length > 0 && notice("warning", `The model has no vector for: ${unknown.join(", ")}.`),
    known.length > 0 &&
      (await plotCard("Map", reply, known, { pairs: pairs.filter((pair) => pair.every((word) => known.includes(word))) })),
    reply.items.filter((item) => item.match === "corrected").map(resolution),
  ];
}
