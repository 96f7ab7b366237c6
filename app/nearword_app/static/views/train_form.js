// The form for a training job.

import { get } from "../api.js";
import { html, show } from "../dom.js";
import { prose } from "../errors.js";
import { choice, hint, notice, number, submit, verbatim } from "../parts.js";
import { upload } from "../upload.js";
import { tell } from "../waiting.js";

// These have fields of their own, or are of no use with an upload.
const NOT_OPTIONS = ["model", "field", "teacher", "wait", "uri", "queries_uri", "clicks_uri"];
const PARTS = {
  corpus: ["Drop corpus files here, or choose them",
    "The text that is searched: plain text, JSON, CSV, Excel, XML or Parquet, compressed or not"],
  queries: ["Query log (optional)", "What people search for: lines, or query and count"],
  clicks: ["Clicks (optional)", "A query, and the id of what was clicked"],
};

/** Starts from what the `earlier` job asked for, if there is one. */
export async function trainForm(earlier) {
  const [{ paths }, { teachers }] = await Promise.all([get("openapi.json"), get("page/teachers")]);
  const options = paths["/train"].post.parameters.filter((each) => each.in === "query" && !NOT_OPTIONS.includes(each.name));
  const asked = earlier?.asked ?? {};
  const name = html("input", { id: "name", name: "model", required: true, ...verbatim });
  const fields = (asked.field ?? []).map((field) => (field.includes(",") ? `"${field}"` : field)).join(", ");
  const [effect, button] = [html("span", { class: "muted small", role: "status" }), submit("Train")];
  const form = html("form", { class: "card stack" },
    dropZone("corpus", earlier), html("div", { class: "sides" }, dropZone("queries", earlier), dropZone("clicks", earlier)),
    html("div", { class: "options" },
      html("label", {}, "Model name", name, effect),
      labelled("Fields to read",
        html("input", { name: "field", value: fields, placeholder: "every field of prose", ...verbatim }),
        "With commas between them, such as `title, description`."),
      labelled("Teacher", choice({ name: "teacher" }, [["", "none"], ...teachers.map((each) => [each, each])], asked.teacher),
        teachers.length ? "A language model that knows words which your text lacks." : "Whoever runs this service has allowed none.")),
    html("details", { open: options.some((option) => givenValue(option, asked)) },
      html("summary", {}, "More options"),
      html("div", { class: "options" }, options.map((option) => optionField(option, asked)))),
    html("div", { class: "row" }, button));
  if (earlier) name.value = earlier.model;

  const draft = { jobId: earlier?.id, isEdited: false, models: [] };
  const describe = () => show(effect,
    effectOf(draft.models.find((model) => model.name === name.value.trim()), form.promote.value));
  form.addEventListener("input", ({ target }) => {
    draft.isEdited = true;
    target.ariaInvalid = null;
    describe();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    name.value = name.value.trim(); // from now on it no longer follows the model menu
    for (const field of form.elements) field.ariaInvalid = null;
    draft.isEdited = button.disabled = true;
    const job = await upload(...request(form), () => form.isConnected).catch((error) => markFault(form, error));
    button.disabled = false;
    if (job) Object.assign(draft, { jobId: (sessionStorage.lastJob = job.id), isEdited: false });
  });
  draft.open = (chosenName, models, signal) => {
    [name.defaultValue, draft.models] = [chosenName, models];
    describe();
    for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, (event) => onDrag(event, form), { signal });
    return form;
  };
  return draft;
}

function effectOf(model, promote) {
  if (!model) return "This makes a new model.";
  if (!model.live || promote === "never") return `This adds a version to ${model.name}.`;
  return `This replaces the live version of ${model.name}${promote === "always" ? "" : ", if it passes the checks"}.`;
}

/** The query, and the files as [part, file] pairs. */
function request(form) {
  const given = [...new FormData(form)].filter(([name, value]) => !(name in PARTS) && value.trim());
  const query = Object.fromEntries(given.map(([name, value]) => [name, value.trim()]));
  query.field = [...(query.field ?? "").matchAll(/\s*(?:"([^"]+)"|([^,]+))/g)].map(([, quoted, plain]) => quoted ?? plain.trim());
  return [query, Object.keys(PARTS).flatMap((part) => [...form[part].files].map((file) => [part, file]))];
}

/** Leads to the field that a refusal names. */
function markFault(form, { code, message }) {
  const named = code === "invalid_model_name" ? "model" : /_(model|version)$/.test(code) ? "base" : message.match(/`(\w+)`/)?.[1];
  const field = named && form.querySelector(`[name=${CSS.escape(named)}]`);
  if (!field) return;
  field.closest("details")?.setAttribute("open", "");
  field.ariaInvalid = "true";
  field.focus();
}

function dropZone(part, earlier) {
  const [prompt, help] = PARTS[part];
  const [title, sent] = [html("b"), earlier?.files[part]];
  const input = html("input", { id: part, name: part, type: "file", multiple: true, required: part === "corpus" });
  const clear = html("button", { type: "button", class: "quiet", "aria-label": `Remove the ${part} files` }, "×");
  const describe = () => {
    const files = [...input.files];
    const megabytes = Number((files.reduce((sum, file) => sum + file.size, 0) / 1e6).toPrecision(2));
    const names = files.length === 1 ? files[0].name : `${files.length} files`;
    show(title, files.length ? `${names}, ${number(megabytes)} MB` : sent ? `Choose ${sent.join(", ")} again` : prompt);
    clear.hidden = !files.length;
  };
  input.addEventListener("input", describe);
  clear.addEventListener("click", () => choose(input, new DataTransfer().files));
  describe();
  return html("div", { class: `drop ${part}` }, html("label", {}, input, title, hint(help)), clear);
}

function choose(input, files) {
  input.files = files;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

// A file dropped beside every zone is the corpus; the browser would leave the page for it.
function onDrag(event, form) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  const zone = event.target.closest?.(".drop") ?? form.querySelector(".drop");
  zone.classList.toggle("over", event.type === "dragover");
  if (event.type !== "drop") return;
  const folder = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).find((entry) => entry?.isDirectory);
  tell(folder && notice("error",
    html("p", { class: "grow" }, `${folder.name} is a folder. Drop the files in it, or a zip archive of it.`)));
  if (!folder) choose(zone.querySelector("input"), event.dataTransfer.files);
}

const labelled = (text, field, help) => html("label", {}, text, field, html("span", { class: "muted small" }, prose(help)));

const givenValue = ({ name, schema }, asked) => (asked[name] === schema.default ? "" : String(asked[name] ?? ""));

/** The fields come from the service's OpenAPI document, so they cannot fall behind it. */
function optionField(option, asked) {
  const { name, description = "", schema } = option;
  const kind = schema.anyOf?.[0] ?? schema;
  const values = kind.enum ?? (kind.type === "boolean" ? ["true", "false"] : null);
  const [unset, given] = [String(schema.default ?? "default"), givenValue(option, asked)];
  const field = values
    ? choice({ name }, [["", unset], ...values.filter((value) => value !== unset).map((value) => [value, value])], given)
    : html("input", { name, value: given, placeholder: unset, ...verbatim });
  return labelled(name, field, description);
}
