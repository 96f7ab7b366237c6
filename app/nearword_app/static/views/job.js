// Follows one job: its progress, time left, loss curve and outcome.

import { call, get } from "../api.js";
import { html, responsive, show, svg } from "../dom.js";
import { link, reload } from "../links.js";
import { action, badge, card, notice, number, percent, promoteButton } from "../parts.js";

const POLL_MS = 400;
const RATE_WINDOW_MS = 30_000;
const isUnfinished = (job) => ["queued", "running"].includes(job.state);

export async function jobCard(id, signal) {
  const path = `jobs/${encodeURIComponent(id)}`;
  let job = await get(path);
  const title = `${job.kind === "train" ? "Training" : "Importing"} ${job.model}`;
  if (!isUnfinished(job)) return card(title, badge(job.state), html("div", { class: "stack" }, outcome(job), details(job)));

  const [status, curve, timeLeft] = [html("div", { class: "stack" }), html("div", { class: "stack" }), estimator()];
  let epochs = -1;
  const update = (trouble) => {
    show(status, trouble, progress(job, timeLeft(job)), facts(job));
    if (epochs !== job.losses.length) show(curve, lossCurve(job));
    epochs = job.losses.length;
  };
  const poll = async () => {
    if (signal.aborted) return;
    const trouble = await get(path).then((fresh) => void (job = fresh), (error) => notice("warning", error.message));
    if (signal.aborted) return;
    if (!isUnfinished(job)) return reload();
    update(trouble);
    setTimeout(poll, trouble ? 10 * POLL_MS : POLL_MS);
  };
  update();
  setTimeout(poll, POLL_MS);
  return card(title, action("Cancel job", {}, () => call("DELETE", path)), html("div", { class: "stack" }, status, curve));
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
  job.waiting_for && notice("warning", `Waiting for: ${job.waiting_for}`),
];

function outcome({ state, error, model, version, promoted, held_back }) {
  if (state !== "succeeded") return error ? notice("error", error.detail) : notice("warning", "The job was cancelled.");
  const button = (text, view, query) => html("a", { class: "button", href: link(view, query) }, text);
  const compare = version > 1 && button("Compare versions", "versions", { model, right: version });
  const explore = button("Explore it", "words", { model: promoted ? model : `${model}@${version}` });
  if (promoted) return notice("success", html("b", { class: "grow" }, `${model}@${version} went live.`), explore, compare);
  const reasons = html("ul", {}, held_back.reasons.map((reason) => html("li", {}, reason)));
  return notice("warning",
    html("div", { class: "grow" }, html("b", {}, `${model}@${version} was held back.`), reasons),
    explore, compare, promoteButton("Promote anyway", model, version));
}

function details(job) {
  const options = Object.entries(job.options).map(([name, value]) => html("code", {}, `${name}=${value}`));
  const sample = job.corpus?.sample?.join(" ");
  return [
    facts(job),
    lossCurve(job),
    sample && [html("h3", {}, "First tokens read"), html("p", { class: "muted", dir: "auto" }, sample)],
    options.length > 0 && [html("h3", {}, "Options"), html("div", { class: "row" }, options)],
  ];
}

function facts({ corpus, words_per_second, started_at, finished_at }) {
  const skipped = Object.entries(corpus?.skipped ?? {}).map(([reason, count]) => [`Skipped: ${reason.replaceAll("_", " ")}`, count]);
  const known = [
    ["Documents", corpus?.documents], ["Tokens", corpus?.tokens], ["Vocabulary", corpus?.vocabulary],
    ["Words a second", words_per_second], ...skipped,
    ["Took", started_at && finished_at && duration((new Date(finished_at) - new Date(started_at)) / 1000)],
  ].filter(([, value]) => value);
  return html("dl", { class: "facts" }, known.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, number(value)))));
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
