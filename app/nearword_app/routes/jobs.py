"""Follows and cancels jobs."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from pydantic import BaseModel

from nearword.db.jobs import State
from nearword.db.names import check_name
from nearword_app.routes.job_replies import view_jobs
from nearword_app.schemas.jobs import JobView
from nearword_app.service.service import service_of

router = APIRouter(tags=["jobs"])


class JobList(BaseModel):
    jobs: list[JobView]


@router.get("/jobs")
def list_jobs(
    request: Request,
    model: str | None = None,
    state: State | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> JobList:
    """Recent jobs, the newest first."""
    service = service_of(request)
    return JobList(
        jobs=view_jobs(service, service.registry.jobs.recent(limit, model and check_name(model), state))
    )


@router.get("/jobs/{id}")
def get_job(request: Request, job_id: Annotated[str, Path(alias="id")]) -> JobView:
    service = service_of(request)
    return view_jobs(service, [service.registry.jobs.get(job_id)])[0]


@router.delete("/jobs/{id}")
def cancel_job(request: Request, job_id: Annotated[str, Path(alias="id")]) -> JobView:
    """Cancels a job that is queued or running."""
    service = service_of(request)
    return view_jobs(service, [service.registry.jobs.cancel(job_id)])[0]
