// Shows the view that the address names.

import { get } from "./api.js";
import { html, show } from "./dom.js";
import { failure } from "./errors.js";
import { go, here, link, reload, rewrite } from "./links.js";
import { notice } from "./parts.js";
import { showView } from "./place.js";
import { analogy } from "./views/analogy.js";
import { plot } from "./views/plot.js";
import { search } from "./views/search.js";
import { synonyms } from "./views/synonyms.js";
import { train } from "./views/train.js";
import { versions } from "./views/versions.js";
import { words } from "./views/words.js";
import { later, tell } from "./waiting.js";

const VIEWS = new Map(Object.entries({ words, search, synonyms, analogy, plot, versions, train }));
const [nav, picker] = ["nav", "#model"].map((selector) => document.querySelector(selector));
let models = [];
let shown = { view: null, controller: new AbortController() };

/** Draws at once from the models as last seen, so that a slow service leaves no old results, and again if they changed. */
function render() {
  tell(null);
  const isKnown = Boolean(locate(here().query.model).version);
  const signal = isKnown ? draw() : begin(null);
  const refresh = async () => {
    const fresh = (await get("models")).models;
    if (signal.aborted || (isKnown && JSON.stringify(fresh) === JSON.stringify(models))) return;
    models = fresh;
    draw();
  };
  if (!isKnown) showView(later(refresh));
  // Every other view makes calls of its own, and shows their errors.
  else refresh().catch((error) => !signal.aborted && shown.view === "versions" && tell(failure(error, reload)));
}

/** Ends the last view's work, and gives the signal that will end this one's. */
function begin(view) {
  shown.controller.abort();
  shown = { view, controller: new AbortController() };
  return shown.controller.signal;
}

function locate(reference = "") {
  const [name, number] = reference.split("@");
  const model = models.find((model) => model.name === name);
  return { model, version: model?.versions.find(({ version }) => version === (Number(number) || model.live)) };
}

function draw() {
  const { view: asked, query } = here();
  const view = !models.length ? "train" : VIEWS.has(asked) ? asked : "words";
  const chosen = query.model ? locate(query.model).model : (locate("default").model ?? models[0]);
  if (chosen && !query.model?.includes("@")) {
    query.model = chosen.live ? chosen.name : `${chosen.name}@${chosen.versions[0].version}`;
  }
  rewrite(view, query);
  showHeader(view, query);

  const stays = view === shown.view && (view === "versions" || document.activeElement.form);
  const context = { query, models, ...locate(query.model), signal: begin(view) };
  if (!context.version && view !== "train") {
    showView(notice("error", `There is no model “${query.model}”. Choose one above.`));
  } else {
    showView([!["versions", "train"].includes(view) && notLive(context), VIEWS.get(view)(context)], stays);
  }
  return context.signal;
}

function notLive({ model, version }) {
  const { view, query } = here();
  return !version.live && notice("warning",
    html("p", { class: "grow" }, `This is version ${version.version} of ${model.name}, which is not live.`),
    model.live && html("a", { href: link(view, { ...query, model: model.name }) }, "See the live version"));
}

function showHeader(view, query) {
  const title = (name) => name[0].toUpperCase() + name.slice(1);
  document.title = `${query.word ?? query.q ?? title(view)} · nearword`;
  if (!nav.children.length) show(nav, [...VIEWS.keys()].map((name) => html("a", { name }, title(name))));
  for (const tab of nav.children) {
    tab.href = link(tab.name, { word: ["words", "versions"].includes(tab.name) && query.word });
    tab.ariaCurrent = tab.name === view ? "page" : null;
    tab.hidden = !models.length;
  }
  document.querySelector(".brand").href = link("words");
  // The version comes first, since a narrow menu cuts off the end.
  show(picker, models.map(({ name, live, versions }) =>
    html("optgroup", { label: name },
      live && html("option", { value: name }, `live (v${live}) · ${name}`),
      versions.map(({ version, was_live }) =>
        html("option", { value: `${name}@${version}` }, `v${version}${was_live ? "" : ", held back"} · ${name}`)))));
  picker.value = query.model;
  picker.hidden = !models.length;
}

picker.addEventListener("change", () => {
  const { view, query } = here();
  go(view, { ...query, model: picker.value, left: null, right: null, job: null, again: null });
});
addEventListener("hashchange", render);
reload();
