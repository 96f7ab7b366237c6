// Uploads a corpus, and lists recent jobs.

import { call, get } from "../api.js";
import { html, show } from "../dom.js";
import { go, link } from "../links.js";
import { badge, card, choice, date, intro, number, orError, table, verbatim } from "../parts.js";
import { jobCard } from "./job.js";

// The form sets these itself.
const NOT_OPTIONS = ["model", "wait", "uri"];

export async function train({ query, models, signal }) {
  if (query.job) {
    return [await jobCard(query.job, signal), html("a", { href: link("train") }, "← Train another, or see all jobs")];
  }
  const [{ paths }, { jobs }] = await Promise.all([get("openapi.json"), get("jobs", { limit: 10 })]);
  const options = paths["/train"].post.parameters.filter((each) => each.in === "query" && !NOT_OPTIONS.includes(each.name));
  return html("div", { class: "hero stack wide" },
    models.length
      ? intro("Train on your text", "Each run adds a version to a model. It goes live if it passes the checks.")
      : intro("There is no model yet", "Give nearword some text, such as product titles, articles or a query log, and it learns which words are near each other."),
    uploadForm(query.model?.split("@")[0] ?? "default", options, signal),
    !models.length && html("p", { class: "muted small" },
      "From a terminal, ", html("code", {}, "nearword train FILE"), " does the same, and ",
      html("code", {}, "nearword demo --serve"), " brings its own text."),
    jobs.length > 0 && card("Recent jobs", null, table(["Submitted", "Model", "Kind", "State"], jobs.map(jobCells))));
}

const jobCells = ({ id, created_at, model, version, kind, state }) => [
  html("a", { href: link("train", { job: id }) }, date(created_at)),
  version ? `${model}@${version}` : model,
  kind,
  badge(state),
];

function uploadForm(name, options, signal) {
  const chosen = html("b", {}, "Drop corpus files here, or choose them");
  const describe = () => {
    const megabytes = [...files.files].reduce((sum, file) => sum + file.size, 0) / 1e6;
    const names = files.files.length === 1 ? files.files[0].name : `${files.files.length} files`;
    show(chosen, `${names}, ${number(Number(megabytes.toPrecision(2)))} MB`);
  };
  const files = html("input", { id: "corpus", name: "corpus", type: "file", multiple: true, required: true, onchange: describe });
  const zone = html("label", { class: "drop" }, files, chosen,
    html("span", { class: "muted small" }, "Plain text, JSON Lines, CSV or Parquet, compressed or not"));
  const button = html("button", { class: "primary" }, "Train");
  const status = html("div");

  // A file dropped beside the zone counts too; the browser would leave the page for it.
  const onDrag = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type !== "drop") return;
    files.files = event.dataTransfer.files;
    describe();
    button.focus();
  };
  for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, onDrag, { signal });

  const onsubmit = async (event) => {
    event.preventDefault();
    const query = Object.fromEntries([...new FormData(event.target)].filter(([name, value]) => value && name !== "corpus"));
    const body = new FormData();
    for (const file of files.files) body.append("corpus", file);
    const bar = html("progress", { value: 0, "aria-label": "Upload" });
    show(status, bar);
    button.disabled = true;
    show(status, await orError(async () => {
      const job = await call("POST", "train", { query, body, onUpload: (done) => (bar.value = done) });
      go("train", { job: job.id });
    }));
    button.disabled = false;
  };
  return html("form", { class: "card stack", onsubmit },
    zone,
    html("div", { class: "row end" },
      html("label", { class: "grow" }, "Model name", html("input", { name: "model", value: name, required: true, ...verbatim })),
      button),
    status,
    html("details", {}, html("summary", {}, "Options"), html("div", { class: "options" }, options.map(optionField))));
}

/** The fields come from the service's OpenAPI document, so they cannot fall behind it. */
function optionField({ name, description = "", schema }) {
  const values = schema.enum ?? (schema.type === "boolean" ? ["true", "false"] : null);
  const unset = String(schema.default ?? "default");
  const field = values
    ? choice({ name }, [["", unset], ...values.filter((value) => value !== unset).map((value) => [value, value])])
    : html("input", { name, placeholder: unset, ...verbatim });
  const help = description.split("`").map((part, at) => (at % 2 ? html("code", {}, part) : part));
  return html("label", {}, name, field, html("span", { class: "muted small" }, help));
}
