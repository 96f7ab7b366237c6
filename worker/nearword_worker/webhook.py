"""Tells the operator's webhook of each job that failed or was held back."""

import logging
from typing import Any

import httpx

from nearword.db.jobs import Job, Jobs

_TIMEOUT_SECONDS = 10
log = logging.getLogger(__name__)


def notify(jobs: Jobs, url: str, retry_seconds: float) -> None:
    """The job's row says what is still to be sent, so a notice outlives this process and the receiver's
    outage.
    """
    while job := jobs.claim_notice(max(retry_seconds, 2 * _TIMEOUT_SECONDS)):
        if fault := _post(url, _notice(job)):
            log.warning("The webhook was not told: %s", fault, extra={"facts": {"job": job.id}})
        jobs.reschedule_notice(job, retry_seconds if fault else None)


def _post(url: str, notice: dict[str, Any]) -> str | None:
    """What went wrong, if anything. It never names the URL, which is often a secret."""
    try:
        with httpx.stream("POST", url, json=notice, timeout=_TIMEOUT_SECONDS) as response:
            return None if response.is_success else f"it answered {response.status_code}"
    except httpx.HTTPError as error:
        return type(error).__name__


def _notice(job: Job) -> dict[str, Any]:
    reasons = [job.error["detail"]] if job.error else job.held_back or []
    what = f"A job for {job.model} failed." if job.error else f"{job.model}@{job.version} was held back."
    return {
        "event": "failed" if job.error else "held_back",
        "job": job.id,
        "model": job.model,
        "version": job.version,
        "reasons": reasons,
        "text": " ".join([what, *reasons]),
    }
