"""Replies that show jobs, also to the request that started one."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from fastapi import Response
from starlette.concurrency import run_in_threadpool

from nearword.db.jobs import UNFINISHED, Job, JobRequest
from nearword.db.workers import waiting_for
from nearword.errors import Conflict, Unavailable, error_kind
from nearword_app.http.errors import problem_reply
from nearword_app.http.replies import reply
from nearword_app.routes.redaction import redacted
from nearword_app.schemas.jobs import HeldBack, JobView
from nearword_app.service.service import Service

# For a route's decorator: what `started_reply` answers.
STARTS_A_JOB: dict[str, Any] = {
    "status_code": 202,
    "response_model": JobView,
    "responses": {200: {"model": JobView, "description": "The job succeeded within `wait`."}},
}


def view_jobs(service: Service, jobs: list[Job]) -> list[JobView]:
    if succeeded := {job.model for job in jobs if job.state == "succeeded"}:
        service.models.refresh(*succeeded)  # whoever learns of a version must be able to use it at once
    if service.registry.settings.broker_url and any(job.state == "queued" for job in jobs):
        alive = service.registry.workers.alive()
        return [_view(job, waiting_for(job, alive)) for job in jobs]
    return [_view(job) for job in jobs]


def _view(job: Job, missing: str | None = None) -> JobView:
    call = f'PUT /models/{job.model}/live {{"version": {job.version}}}'
    shown = {
        "losses": job.losses or [],
        "corpus": redacted(job.corpus),
        "options": job.options or {},
        "held_back": job.held_back and HeldBack(reasons=job.held_back, promote_with=call),
        "waiting_for": missing,
        "files": _files(job),
        "asked": _asked(job.request),
    }
    return JobView.model_validate(job.model_dump() | shown)


def _files(job: Job) -> dict[str, list[str]]:
    request = job.request
    found = {part: list(uris) for part, uris in {"corpus": request.uris, **request.log_uris}.items() if uris}
    for part, name in job.uploaded():
        if name:  # a request's whole body has none
            found.setdefault(part, []).append(name)
    return found


def _asked(request: JobRequest) -> dict[str, Any]:
    base = {"base": request.base} if request.base else {}
    return request.options | request.reading | base | {"promote": request.promote}


async def started_reply(service: Service, job: Job, wait: float) -> Response:
    began = time.monotonic()
    while job.state in UNFINISHED and (waited := time.monotonic() - began) < wait:
        if service.stopping.is_set():
            break
        await asyncio.sleep(min(0.25, 0.02 + waited / 100))
        with suppress(Unavailable):  # the job outlasts a database outage, and so does the wait
            job = await run_in_threadpool(service.registry.jobs.get, job.id)
    try:
        view = (await run_in_threadpool(view_jobs, service, [job]))[0].model_dump(mode="json")
    except Unavailable:  # the caller must still learn the job's id
        view = _view(job).model_dump(mode="json")
    if job.error:
        return problem_reply(error_kind(job.error["kind"])(job.error["code"], job.error["detail"]), job=view)
    if job.state == "cancelled":
        return problem_reply(Conflict("job_cancelled", "The job was cancelled."), job=view)
    return reply(view, 202 if job.state in UNFINISHED else 200, {"Location": f"/jobs/{job.id}"})
