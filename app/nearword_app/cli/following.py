"""Follows a job to its end, and says how it ended."""

import time
from typing import TYPE_CHECKING, Any

from nearword_app.cli.output import Exit, Failure, inert, progress_bar, say

if TYPE_CHECKING:
    from nearword_app.cli.client import Client

Job = dict[str, Any]
_POLL_SECONDS = 0.2
_OUTAGE_SECONDS = 120


def until_ended(client: "Client", job: Job) -> Job:
    logged = None
    with progress_bar() as bar:
        task = bar.add_task("queued", total=1, note="")
        while job["state"] in ("queued", "running"):
            phase, note = job["phase"] or job["state"], inert(_note(job))
            bar.update(task, completed=job["progress"], description=phase, note=note)
            step = (phase, job["waiting_for"], int(job["progress"] * 10))
            if bar.disable and step != logged:  # a log gets a line now and then
                say(f"{job['progress']:4.0%} {phase} {note}".rstrip())
                logged = step
            time.sleep(_POLL_SECONDS)
            job = _fresh(client, job["id"])
    return job


def summary(job: Job) -> str:
    """Of a job that succeeded."""
    corpus = job["corpus"]
    text = f"{job['model']}@{job['version']} is {'live' if job['promoted'] else 'stored, but not live'}"
    if not corpus:
        return f"{text}."
    skipped = ", ".join(f"{count:,} ({reason})" for reason, count in corpus["skipped"].items() if count)
    fields = inert(", ".join(corpus["fields"]))
    return (
        f"{text}: {corpus['vocabulary']:,} words, from {corpus['tokens']:,} tokens in "
        f"{corpus['documents']:,} documents.{fields and f' Fields: {fields}.'}"
        f"{skipped and f' Skipped: {skipped}.'}"
    )


def check_succeeded(job: Job) -> None:
    if job["state"] != "succeeded":
        raise Failure(Exit.FAILED, job["error"]["detail"] if job["error"] else "The job was cancelled.", job)


def _note(job: Job) -> str:
    if job["waiting_for"]:
        return f"waiting for: {job['waiting_for']}"
    speed = [f"{job['words_per_second']:,} words/s"] if job["words_per_second"] else []
    return ", ".join(speed + [f"loss {loss:.3f}" for loss in job["losses"][-1:]])


def _fresh(client: "Client", job_id: str) -> Job:
    """A job outlives a restart of the service, so the wait for it does too."""
    deadline = time.monotonic() + _OUTAGE_SECONDS
    while True:
        try:
            return client.get("jobs", job_id)
        except Failure as failure:
            if failure.status != Exit.UNAVAILABLE or time.monotonic() > deadline:
                raise
        time.sleep(1)
