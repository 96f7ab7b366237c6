// Follows one job: its progress, time left, loss curve and outcome.

import { call, get } from "../api.js";
import { html, responsive, show, svg } from "../dom.js";
import { failure, prose } from "../errors.js";
import { here, link, reload } from "../links.js";
import { badge, card, counted, notice, number, percent } from "../parts.js";
import { action, poll } from "../waiting.js";
import { promoteButton } from "./versions.js";

const POLL_MS = 400;
const RATE_WINDOW_MS = 30_000;
const PARTS = { corpus: "Corpus", file: "File", queries: "Query log", clicks: "Clicks" };
const isUnfinished = (job) => ["queued", "running"].includes(job.state);

export const jobBadge = ({ state, promoted }) =>
  state === "succeeded" && !promoted ? badge("warning", "held back") : badge(state);

export async function jobCard(id, signal) {
  const path = `jobs/${encodeURIComponent(id)}`;
  let job = await get(path);
  const title = `${job.kind === "train" ? "Training" : "Importing"} ${job.model}`;
  if (!isUnfinished(job)) {
    const outcome = job.state === "succeeded" ? await published(job, signal) : unfinished(job);
    return card(title, jobBadge(job), html("div", { class: "stack" }, outcome, details(job)));
  }

  const [status, curve, timeLeft] = [html("div", { class: "stack" }), html("div", { class: "stack" }), estimator()];
  let epochs = -1;
  const update = () => {
    show(status, progress(job, timeLeft(job)), facts(job), inputs(job));
    if (epochs !== job.losses.length) show(curve, lossCurve(job));
    epochs = job.losses.length;
  };
  update();
  const trouble = poll(signal, POLL_MS, async () => {
    job = await get(path);
    if (isUnfinished(job)) update();
    else if (!signal.aborted) reload();
  });
  const cancel = action("Cancel job", async () => {
    if (confirm(`Cancel this job? What it has learnt for ${job.model} so far will be lost.`)) await call("DELETE", path);
  });
  return card(title, cancel, html("div", { class: "stack" }, trouble, status, curve));
}

/** Seconds left at the recent rate. It goes by this browser's clock alone, as the service's may differ. */
function estimator() {
  let seen = [];
  return ({ progress, phase }) => {
    const now = performance.now();
    seen = [...seen.filter((each) => each.phase === phase && each.at > now - RATE_WINDOW_MS), { at: now, progress, phase }];
    const gained = progress - seen[0].progress;
    // The early phases' shares of the bar say little about the rest.
    const isTelling = gained > 0 && ["training", "importing"].includes(phase);
    return isTelling ? ((1 - progress) * (now - seen[0].at)) / gained / 1000 : null;
  };
}

function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const progress = (job, secondsLeft) => [
  html("div", { class: "row spread" },
    html("b", {}, `${job.state === "queued" ? "queued" : (job.phase ?? "starting")} · ${percent(job.progress)}`),
    html("span", { class: "muted" }, secondsLeft !== null && `about ${duration(secondsLeft)} left`)),
  html("progress", { value: job.progress, "aria-label": "Progress" }),
  job.waiting_for && notice("warning", html("p", {}, "Waiting for: ", prose(job.waiting_for))),
];

const button = (text, view, query) => html("a", { class: "button", href: link(view, query) }, text);

function unfinished({ id, kind, error }) {
  const why = error ? failure(error) : notice("warning", html("p", { class: "grow" }, "The job was cancelled."));
  if (kind === "train") why.append(button("Change and try again", "train", { again: id }));
  return why;
}

/** What became of the job's version, which may have been promoted, replaced or removed since. */
async function published(job, signal) {
  const model = (await get("models")).models.find(({ name }) => name === job.model);
  const version = model?.versions.find((each) => each.job === job.id);
  const name = `${job.model}@${job.version}`;
  const headline = `${name} ${job.promoted ? "went live" : "was held back"}.`;
  const since = !version ? "It has been removed since."
    : version.live ? !job.promoted && "It has been promoted since."
    : model.live && `Version ${model.live} is ${job.promoted ? "live now" : "live"}.`;
  const reasons = !job.promoted && html("ul", {}, job.held_back.reasons.map((reason) => html("li", {}, reason)));

  // The tabs lead to what was trained.
  const reference = model?.live ? model.name : name;
  if (version && !signal.aborted && here().query.model !== reference) {
    location.replace(link("train", { model: reference, job: job.id }));
  }
  return notice(job.promoted ? "success" : "warning",
    html("div", { class: "grow" }, html("b", {}, headline), " ", since, reasons),
    version && [
      button("Explore it", "words", { model: version.live ? model.name : name }),
      model.versions.length > 1 && button("Compare versions", "versions", { model: name }),
      !version.was_live && promoteButton("Promote anyway", model.name, version),
    ]);
}

function details(job) {
  const options = Object.entries(job.options).map(([name, value]) => html("code", {}, `${name}=${value}`));
  const sample = job.corpus?.sample?.join(" ");
  return [
    facts(job),
    inputs(job),
    sample && [html("h3", {}, "First tokens read"), html("p", { class: "muted", dir: "auto" }, sample)],
    lossCurve(job),
    options.length > 0 && [html("h3", {}, "Options"), html("div", { class: "row" }, options)],
  ];
}

function inputs({ files, corpus, options }) {
  const rows = (part) => (corpus?.[part] ? ` (${counted(corpus[part].rows, "row")})` : "");
  const lines = [
    ...Object.entries(files).map(([part, names]) => [PARTS[part], names.join(", ") + rows(part)]),
    ["Fields read", corpus?.fields?.join(", ")],
    ["Teacher", options.teacher],
  ].filter(([, text]) => text);
  const { unknown_ids, unknown_id_examples } = corpus?.clicks ?? {};
  return [
    html("div", { class: "inputs" },
      lines.map(([name, text]) => html("p", {}, html("span", { class: "muted" }, `${name}: `), text))),
    unknown_ids > 0 && notice("warning",
      `The clicks name ${counted(unknown_ids, "id")} that the corpus lacks, such as ${unknown_id_examples.join(", ")}.`),
  ];
}

function facts({ corpus, words_per_second, started_at, finished_at }) {
  const skipped = Object.entries(corpus?.skipped ?? {}).map(([reason, count]) =>
    [`Skipped: ${reason.replaceAll("_", " ")}`, count]);
  const known = [
    ["Documents", corpus?.documents], ["Tokens", corpus?.tokens], ["Vocabulary", corpus?.vocabulary],
    ["Words a second", words_per_second], ...skipped,
    ["Took", started_at && finished_at && duration((new Date(finished_at) - new Date(started_at)) / 1000)],
  ].filter(([, value]) => value);
  return html("dl", { class: "facts" },
    known.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, number(value)))));
}

function lossCurve({ losses, options }) {
  if (!losses.length) return null;
  const [height, least, most] = [220, Math.min(...losses), Math.max(...losses)];
  const draw = (width) => {
    const toX = (at) => 56 + ((width - 76) * at) / Math.max(1, options.epochs - 1);
    const toY = (loss) => 20 + (height - 56) * (most > least ? (most - loss) / (most - least) : 0);
    const label = (x, y, anchor, text) => svg("text", { class: "caption", x, y, "text-anchor": anchor }, text);
    const description = `Loss from ${losses[0].toFixed(3)} to ${losses.at(-1).toFixed(3)}`;
    return svg("svg", { class: "loss", width, height, role: "img", "aria-label": description },
      svg("rect", { class: "paper", width, height, rx: 8 }),
      [...new Set([most, (most + least) / 2, least])].map((loss) => [
        svg("path", { class: "axis", d: `M${toX(0)} ${toY(loss)}H${width - 20}` }),
        label(48, toY(loss) + 4, "end", loss.toFixed(3)),
      ]),
      svg("polyline", { points: losses.map((loss, at) => `${toX(at)},${toY(loss)}`).join(" ") }),
      svg("circle", { cx: toX(losses.length - 1), cy: toY(losses.at(-1)), r: 4 }),
      label(toX(0), height - 12, "start", "epoch 1"),
      label(width - 20, height - 12, "end", `epoch ${options.epochs}`));
  };
  return [html("h3", {}, "Loss"), responsive(draw)];
}
