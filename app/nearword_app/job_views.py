"""A job as callers see it, and the reply to a request that started one."""

import asyncio
import time
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

from fastapi import Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from nearword.errors import Conflict, Unavailable, error_kind
from nearword.registry.jobs import UNFINISHED, Job, State
from nearword.registry.workers import waiting_for
from nearword_app.problems import problem_reply
from nearword_app.replies import reply
from nearword_app.service import Service


class HeldBack(BaseModel):
    reasons: list[str]
    promote_with: str = Field(examples=['PUT /models/default/live {"version": 2}'])


class JobError(BaseModel):
    code: str
    detail: str


class JobView(BaseModel):
    id: str
    kind: Literal["train", "import"]
    state: State
    model: str
    version: int | None
    promoted: bool | None
    held_back: HeldBack | None = Field(description="Why the version is not live.")
    waiting_for: str | None = Field(description="What is missing, if no live worker can take the job.")
    attempt: int = Field(description="How many times it has been started.")
    phase: str | None = Field(examples=["training"])
    progress: float = Field(description="Of the whole job, from 0 to 1.")
    words_per_second: int | None
    losses: list[float] = Field(description="The mean loss of each finished epoch.")
    options: dict[str, Any] = Field(description="As asked for, and once the corpus is read, as used.")
    corpus: dict[str, Any] | None = Field(
        description="`documents`, `tokens`, `vocabulary`, `fields`, `skipped` and `sample`."
    )
    error: JobError | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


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
        "options": job.options or {},
        "held_back": job.held_back and HeldBack(reasons=job.held_back, promote_with=call),
        "waiting_for": missing,
    }
    return JobView.model_validate(job.model_dump() | shown)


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
