"""What an orchestrator and a monitor ask."""

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from nearword.errors import Unavailable
from nearword_app.service.service import service_of

router = APIRouter(tags=["operations"])


@router.get("/health")
async def health() -> dict[str, str]:
    """The process is up."""
    return {"status": "ok"}


@router.get("/ready")
async def ready(request: Request) -> dict[str, str | int]:
    """The live models have been opened. `behind` counts those whose live version does not answer here.

    It stays ready then, and while the database is down, since other replicas are likely to fare no better.
    """
    service = service_of(request)
    if not service.warm.is_set():
        raise Unavailable("not_ready", "The live models are still being opened.")
    database = "up" if service.models.is_in_step() else "down"
    return {"status": "ready", "database": database, "behind": service.models.behind()}


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> PlainTextResponse:
    """For Prometheus."""
    return PlainTextResponse(service_of(request).metrics.text(), media_type=CONTENT_TYPE_LATEST)
