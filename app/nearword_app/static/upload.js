// Sends files to be trained on. Its course is shown above every view, so the user is free to leave.

import { call } from "./api.js";
import { html, show } from "./dom.js";
import { explain } from "./errors.js";
import { go, link } from "./links.js";
import { notice } from "./parts.js";
import { tell } from "./waiting.js";

const box = document.querySelector("#upload");

/** Gives the job, and goes to it if the user `isWatching`. `files` are [part, file] pairs. */
export async function upload(query, files, isWatching) {
  const [controller, bar] = [new AbortController(), html("progress", { value: 0, "aria-label": "Upload" })];
  const { signal } = controller;
  tell(null);
  show(box, notice("running", html("b", {}, `Uploading for ${query.model}`), html("div", { class: "grow" }, bar),
    html("button", { onclick: () => controller.abort() }, "Cancel upload")));
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
  try {
    const body = new FormData();
    for (const [part, file] of files) body.append(part, await readable(file));
    // A browser shows no refusal until all is sent, so the request is first tried without its files.
    await call("POST", "train", { query, signal }).catch((error) => error.code === "no_corpus" || Promise.reject(error));
    const onUpload = (done) => {
      bar.value = done;
      box.querySelector("button").hidden = done === 1; // the job may exist by now
    };
    const job = await call("POST", "train", { query, body, onUpload, signal });
    const follow = html("a", { href: link("train", { job: job.id }), onclick: () => show(box) }, "Follow the job");
    show(box);
    if (isWatching()) go("train", { job: job.id });
    else tell(notice("success", html("p", {}, `The upload for ${job.model} is done. `, follow)), box);
    return job;
  } catch (error) {
    show(box);
    if (signal.aborted) tell(notice("warning", "The upload was cancelled."));
    else tell(notice("error", html("p", {}, html("b", {}, "Training did not start. "), explain(error))), box);
    throw error;
  } finally {
    controller.abort();
  }
}

/** Sending a file that was changed or moved after it was chosen would look like an outage. */
async function readable(file) {
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Error(`${file.name} cannot be read, or has changed since you chose it. Choose it again.`);
  });
  return file;
}
