// What a version does for judged searches.

import { html } from "../dom.js";
import { link } from "../links.js";
import { badge, card, hint, number, tableOf } from "../parts.js";

const METHODS = {
  plain: "Keywords, without nearword", expand: "Corrected and widened", vectors: "Text vectors alone",
  hybrid: "Widened, with vectors",
};

const share = (value) => `${(100 * value).toFixed(1)}%`;
const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(3)}`;

export function evaluations(model, { version, scores }) {
  const reference = `${model.name}@${version}`;
  const searches = Object.entries(scores).filter(([, { methods }]) => methods);
  if (!searches.length) {
    return card("Search quality", null,
      hint(`Version ${version} has not been scored on searches. That takes judged queries or clicks: `,
      html("code", {}, `nearword evaluate --model ${reference} --judgments FILE --documents FILE`)));
  }
  const others = model.versions.filter((each) => each.version !== version && searches.some(([name]) => each.scores[name]))
    .map((each) => html("a", { class: "chip", href: link("versions", { model: `${model.name}@${each.version}` }) },
      `v${each.version}`));
  return searches.map(([name, { used, methods, won, lost }]) =>
    card(`Search quality of v${version} on “${name}”`, html("div", { class: "row" }, others),
      html("div", { class: "stack" },
        tableOf(["Way of searching", "Ranking", "Gain", "Found in the first 100", "No results"],
          Object.entries(methods).map(methodCells)),
        hint(`Judged queries: ${number(used)}. Ranking is nDCG@10, where 1 is the best order. Beside a gain is its 95% interval.`),
        html("div", { class: "sides" }, queries("Won most", won, reference), queries("Lost most", lost, reference)))));
}

function methodCells([method, { ndcg_at_10, recall_at_100, no_hits, gain, gain_interval: interval }]) {
  const verdict = interval &&
    (interval[0] > 0 ? badge("success", "better") : interval[1] < 0 ? badge("error", "worse") : badge("unclear"));
  return [
    METHODS[method] ?? method,
    ndcg_at_10.toFixed(3),
    interval && [signed(gain), html("span", { class: "muted" }, ` (${interval.map(signed).join(" to ")}) `), verdict],
    share(recall_at_100),
    share(no_hits),
  ];
}

function queries(title, listed, model) {
  const items = listed.map(({ query, corrected, plain, expand }) =>
    html("li", { class: "row" },
      html("span", { class: "grow" },
        html("a", { href: link("search", { model, q: query }) }, html("bdi", {}, query)),
        corrected !== query && html("span", { class: "muted" }, " → ", html("bdi", {}, corrected))),
      html("span", { class: "score" }, `${plain.toFixed(2)} → ${expand.toFixed(2)}`)));
  return html("section", { "aria-label": title },
    html("h3", {}, title, html("span", { class: "muted" }, " by correcting and widening")),
    items.length ? html("ul", { class: "lines" }, items) : hint("None."));
}
