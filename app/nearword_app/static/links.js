// All that a view shows follows from the address, #/VIEW?QUERY, so every view can be shared.

export function here() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "words", query: Object.fromEntries(new URLSearchParams(query)) };
}

/** Unless `query` names a model, the link keeps the present one. */
export function link(view, query = {}) {
  const entries = Object.entries({ model: here().query.model, ...query }).filter(([, value]) => value);
  return `#/${view}${entries.length ? "?" : ""}${new URLSearchParams(entries)}`;
}

export function go(view, query) {
  const target = link(view, query);
  if (location.hash === target) reload();
  else location.hash = target;
}

export const reload = () => dispatchEvent(new Event("hashchange"));

/** Changes the address to fit what is already shown. */
export const rewrite = (view, query) => history.replaceState(history.state, "", link(view, query));
