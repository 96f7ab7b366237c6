// A map of chosen words, with arrows between pairs.

import { similar } from "../api.js";
import { html } from "../dom.js";
import { explain } from "../errors.js";
import { examples } from "../examples.js";
import { link } from "../links.js";
import { hint, notice, queryForm, quoted, resolution, submit, verbatim } from "../parts.js";
import { plotCard } from "../scatter.js";
import { later } from "../waiting.js";
import { lookUp, neighbourhood } from "./words.js";

const MOST_WORDS = 300;

export function plot({ query }) {
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const form = queryForm("plot", "card stack",
    html("h2", {}, html("label", { for: "words" }, "Words to plot")),
    html("textarea", { id: "words", name: "words", rows: 10, required: true, onkeydown, ...verbatim }, query.words),
    hint("Separate words with commas or lines, and join a pair with ", html("code", {}, "->"),
      " for an arrow. One word alone shows its neighbourhood."),
    submit("Plot"),
    examples(query.model, chips));
  const chains = (query.words ?? "").split(/[,\n]/)
    .map((chain) => chain.split(/->|→/).map((word) => word.trim()).filter(Boolean));
  const result = chains.flat().length
    ? later(() => chosen(query.model, chains))
    : html("p", { class: "placeholder" },
      "Similar words lie close together, and pairs with the same relation point the same way.");
  return html("div", { class: "split" }, form, result);
}

function chips({ topics, analogies }) {
  const lines = {
    Topics: topics.map((words) => words.join(", ")),
    Pairs: [...new Set(analogies.flatMap(([a, b, c, d]) => [`${a} -> ${b}`, `${c} -> ${d}`]))],
  };
  return Object.entries(lines).filter(([, each]) => each.length).map(([name, each]) =>
    [name, link("plot", { words: each.join("\n") })]);
}

async function chosen(model, chains) {
  const words = [...new Set(chains.flat())];
  if (words.length > MOST_WORDS) throw new Error(`A plot takes up to ${MOST_WORDS} words; these are ${words.length}.`);
  const reply = await similar(model, words, 1);

  // What is no phrase may be a list with spaces in it, but never at an arrow's end.
  const several = reply.items.filter(({ error }) => error?.code === "several_words").map(({ word }) => word);
  const lists = chains.filter(([word, next]) => !next && several.includes(word) && /\s/.test(word));
  if (lists.length) {
    const apart = chains.flatMap((chain) => (lists.includes(chain) ? chain[0].split(/\s+/).map((word) => [word]) : [chain]));
    const told = lists.map(([text]) =>
      html("p", { class: "resolution" }, quoted(text), " is no phrase, so its words are plotted apart."));
    return [told, await chosen(model, apart)];
  }
  if (words.length === 1) {
    const near = await lookUp(model, words[0], 50);
    return [near.match !== "exact" && resolution(near), await neighbourhood(near)];
  }

  const [failed, known] = [reply.items.filter(({ error }) => error), reply.items.filter(({ error }) => !error)];
  const pairs = chains.flatMap((chain) => chain.slice(1).map((to, at) => [chain[at], to]))
    .filter((pair) => !failed.some(({ word }) => pair.includes(word)));
  return [
    failed.length > 0 && notice("warning", html("div", {}, "Left out of the plot:",
      html("ul", {}, failed.map(({ word, error }) => html("li", {}, explain({ ...error, word })))))),
    known.filter(({ match }) => match !== "exact").map(resolution),
    known.length > 0 && (await plotCard("Map", reply, known, { pairs })),
  ];
}
