// Shows the view that the address names.

import { get } from "./api.js";
import { html, show } from "./dom.js";
import { go, here, link, reload } from "./links.js";
import { orError } from "./parts.js";
import { analogy } from "./views/analogy.js";
import { plot } from "./views/plot.js";
import { train } from "./views/train.js";
import { versions } from "./views/versions.js";
import { words } from "./views/words.js";

const VIEWS = new Map(Object.entries({ words, analogy, plot, versions, train }));
const [main, nav, picker] = ["main", "nav", "#model"].map((selector) => document.querySelector(selector));
let showing = new AbortController();

async function render() {
  showing.abort();
  const { signal } = (showing = new AbortController());
  const content = await orError(() => build(signal));
  if (signal.aborted) return;

  const focused = document.activeElement;
  show(main, content);
  if (focused.isConnected && focused !== document.body) return;
  // The keyboard's place went with the old content: go back to the same field, or to the results.
  const same = focused.id && document.getElementById(focused.id);
  const first = focused === document.body ? ".hero .search input" : ".ranking a";
  (same || main.querySelector(first) || main).focus({ preventScroll: true });
  if (same?.type === "text") same.select();
  else if (!same) scrollTo(0, 0);
}

async function build(signal) {
  const { models } = await get("models");
  if (signal.aborted) return null;
  const { view: asked, query } = here();
  const view = !models.length ? "train" : VIEWS.has(asked) ? asked : "words";
  if (!query.model && models.length) {
    const { name, live, versions } = models.find(({ name }) => name === "default") ?? models[0];
    query.model = live ? name : `${name}@${versions[0].version}`;
    history.replaceState(null, "", link(view, query));
  }
  showHeader(view, query, models);

  const [name, number] = (query.model ?? "").split("@");
  const model = models.find((model) => model.name === name);
  if (!model && view !== "train") throw new Error(`There is no model “${name}”. Choose one above.`);
  const version = model?.versions.find(({ version }) => version === (Number(number) || model.live));
  return VIEWS.get(view)({ query, models, model, version, signal });
}

function showHeader(view, query, models) {
  const title = (name) => name[0].toUpperCase() + name.slice(1);
  document.title = `${query.word ?? title(view)} · nearword`;
  if (!nav.children.length) show(nav, [...VIEWS.keys()].map((name) => html("a", { name }, title(name))));
  for (const tab of nav.children) {
    tab.href = link(tab.name, { word: ["words", "versions"].includes(tab.name) && query.word });
    tab.ariaCurrent = tab.name === view ? "page" : null;
    tab.hidden = !models.length;
  }
  show(picker, models.map(({ name, live, versions }) =>
    html("optgroup", { label: name },
      live && html("option", { value: name }, `${name} · live (v${live})`),
      versions.map(({ version }) => html("option", {}, `${name}@${version}`)))));
  picker.value = query.model;
  picker.hidden = !models.length;
}

picker.addEventListener("change", () => {
  const { view, query } = here();
  go(view, { ...query, model: picker.value, left: null, right: null });
});
addEventListener("hashchange", render);
reload();
