"""From a request to a queued job. Training and importing differ only in what they make of the upload."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool

from nearword.registry.jobs import Job, JobRequest, new_job_id, upload_key
from nearword_app.job_views import started_reply
from nearword_app.service import service_of
from nearword_app.uploads import Upload, receive


class Order(NamedTuple):
    model: str
    request: JobRequest
    wait: float


async def start_job(
    request: Request, kind: Literal["train", "import"], part: str, understand: Callable[[Upload], Order]
) -> Response:
    service, job_id = service_of(request), new_job_id()
    registry = service.registry

    def submit(upload: Upload) -> tuple[Job, float]:
        order = understand(upload)
        registry.store.put(upload.folder, upload_key(job_id))
        job = registry.jobs.submit(job_id, kind, order.model, order.request)
        service.announce(job_id)
        return job, order.wait

    await run_in_threadpool(registry.jobs.check_room)
    with registry.store.scratch(job_id) as folder:
        upload = await receive(request, folder, part, registry, service.limits.upload_bytes)
        job, wait = await run_in_threadpool(submit, upload)
    return await started_reply(service, job, wait)
