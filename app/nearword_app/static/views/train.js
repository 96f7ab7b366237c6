// Starts a training job, and lists the recent ones.

import { get } from "../api.js";
import { html, show } from "../dom.js";
import { link } from "../links.js";
import { card, date, hint, intro, tableOf } from "../parts.js";
import { later, poll } from "../waiting.js";
import { jobBadge, jobCard } from "./job.js";
import { trainForm } from "./train_form.js";

const POLL_MS = 1500;
// The form outlives the view, since only it can hold the chosen files.
let draft = null;

export function train(context) {
  const { query, signal } = context;
  if (!query.job) return later(() => start(context));
  return [later(() => jobCard(query.job, signal)), html("a", { href: link("train") }, "← Train another, or see all jobs")];
}

const recentJobs = async () => (await get("jobs", { limit: 10 })).jobs;

async function start({ query, models, signal }) {
  const jobs = await recentJobs();
  const earlier = await jobToRepeat(query.again);
  if (!draft || (draft.jobId !== earlier?.id && (query.again || !draft.isEdited))) draft = await trainForm(earlier);
  if (signal.aborted) return null;
  return html("div", { class: "hero stack wide" },
    models.length
      ? intro("Train on your text", "Each run adds a version to a model. It goes live if it passes the checks.")
      : intro("There is no model yet",
        "Give nearword some text, such as product titles or articles, and it learns which words are near each other."),
    draft.open(query.model?.split("@")[0] ?? "default", models, signal),
    !models.length && hint(
      "From a terminal, ", html("code", {}, "nearword train FILE"), " does the same, and ",
      html("code", {}, "nearword demo --serve"), " brings its own text."),
    jobList(jobs, signal));
}

/** The job that the link names, or else this tab's last one until it has succeeded. */
async function jobToRepeat(named) {
  const read = (id) => get(`jobs/${encodeURIComponent(id)}`);
  if (named) return read(named);
  const last = sessionStorage.lastJob &&
    (await read(sessionStorage.lastJob).catch((error) => error.mayPass && Promise.reject(error)));
  return last && last.state !== "succeeded" ? last : null;
}

function jobList(first, signal) {
  const box = html("div");
  let drawn = "";
  const draw = (jobs) => {
    if (drawn === (drawn = JSON.stringify(jobs.map(({ id, state }) => [id, state])))) return;
    const focused = box.contains(document.activeElement) && document.activeElement.id;
    show(box, jobs.length > 0 &&
      card("Recent jobs", null, tableOf(["Submitted", "Model", "Files", "State"], jobs.map(jobCells))));
    if (focused) document.getElementById(focused)?.focus();
  };
  draw(first);
  return [poll(signal, POLL_MS, async () => draw(await recentJobs())), box];
}

function jobCells(job) {
  const names = Object.values(job.files).flat();
  return [
    html("a", { id: `job-${job.id}`, href: link("train", { job: job.id }) }, date(job.created_at)),
    job.version ? `${job.model}@${job.version}` : job.model,
    html("span", { class: "names" }, names.slice(0, 3).join(", ") || "–", names.length > 3 && ` and ${names.length - 3} more`),
    jobBadge(job),
  ];
}
