// a is to b as c is to what?

import { get, similar } from "../api.js";
import { html } from "../dom.js";
import { found } from "../errors.js";
import { examples } from "../examples.js";
import { link } from "../links.js";
import { card, choice, intro, queryForm, ranking, resolution, submit, wordInput } from "../parts.js";
import { plotCard } from "../scatter.js";
import { later } from "../waiting.js";

const METHODS = [["add", "b − a + c"], ["mul", "3CosMul"]];

export function analogy({ query }) {
  const { a, b, c, method = "add" } = query;
  const form = queryForm("analogy", "search analogy",
    wordInput("a", "First word", a, "a"), html("span", {}, "is to"),
    wordInput("b", "Second word", b, "b"), html("span", {}, "as"),
    wordInput("c", "Third word", c, "c"), html("span", {}, "is to…"),
    choice({ id: "method", name: "method", "aria-label": "Method" }, METHODS, method),
    submit("Solve"));
  if (a && b && c) return [form, later(() => answers(query.model, a, b, c, method))];
  return html("div", { class: "hero stack wide" },
    intro("Ask an analogy", "The step from one word to another can be taken again from a third."),
    form,
    examples(query.model, ({ analogies }) =>
      analogies.map(([a, b, c]) => [`${a} : ${b} :: ${c}`, link("analogy", { a, b, c })])));
}

async function answers(model, a, b, c, method) {
  const items = (await similar(model, [a, b, c], 1)).items.map(found);
  const reply = await get("analogy", { model, a, b, c, method, k: 14 });
  const best = reply.results[0]?.word;
  if (!best) throw new Error("The model has no other words.");
  const plotted = [...items, { word: best, match: "exact" }];
  return [
    items.filter((item) => item.match !== "exact").map(resolution),
    html("div", { class: "split" },
      card("Best answers", null, ranking(reply.results)),
      await plotCard("The two steps", reply, plotted, { pairs: [[a, b], [c, best]], focus: best })),
  ];
}
