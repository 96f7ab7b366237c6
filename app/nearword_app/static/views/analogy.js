// a is to b as c is to what?

import { get, similar } from "../api.js";
import { html } from "../dom.js";
import { link } from "../links.js";
import { card, choice, intro, orError, queryForm, ranking, resolution, suggestions, wordInput } from "../parts.js";
import { plotCard } from "../scatter.js";

const EXAMPLES = [["france", "paris", "italy"], ["man", "king", "woman"], ["big", "bigger", "small"]];
const METHODS = [["add", "b − a + c"], ["mul", "3CosMul"]];

export async function analogy({ query }) {
  const { a, b, c, method = "add" } = query;
  const form = queryForm("analogy", "search analogy",
    wordInput("a", "First word", a, "france"), html("span", {}, "is to"),
    wordInput("b", "Second word", b, "paris"), html("span", {}, "as"),
    wordInput("c", "Third word", c, "italy"), html("span", {}, "is to…"),
    choice({ id: "method", name: "method", "aria-label": "Method" }, METHODS, method),
    html("button", { class: "primary" }, "Solve"));
  if (a && b && c) return [form, await orError(() => answers(query.model, a, b, c, method))];
  return html("div", { class: "hero stack wide" },
    intro("Ask an analogy", "The step from one word to another can be taken again from a third."),
    form,
    suggestions(EXAMPLES.map(([a, b, c]) => [`${a} : ${b} :: ${c}`, link("analogy", { a, b, c })])));
}

async function answers(model, a, b, c, method) {
  const { items } = await similar(model, [a, b, c], 1);
  const unknown = items.find((item) => item.error);
  if (unknown) throw new Error(unknown.error.detail);
  const reply = await get("analogy", { model, a, b, c, method, k: 14 });
  const best = reply.results[0]?.word;
  if (!best) throw new Error("The model has no other words.");
  return [
    items.filter((item) => item.match !== "exact").map(resolution),
    html("div", { class: "split" },
      card("Best answers", null, ranking(reply.results)),
      await plotCard("The two steps", reply, [a, b, c, best], { pairs: [[a, b], [c, best]], focus: best })),
  ];
}
