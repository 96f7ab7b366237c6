"""From a request to a queued job. Training and importing differ only in what they make of the upload."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Literal, NamedTuple

import orjson
from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool

from nearword.db.jobs import Idempotency, Job, JobRequest, new_job_id
from nearword.files import checksum
from nearword.storage.keys import upload_key
from nearword_app.http.uploads import Upload, receive
from nearword_app.routes.job_replies import started_reply
from nearword_app.service.service import service_of


class Submission(NamedTuple):
    model: str
    request: Callable[[], JobRequest]  # not called for a repeat, since its checks may no longer pass
    wait: float


async def start_job(
    request: Request,
    kind: Literal["train", "import"],
    parts: Sequence[str],
    parse: Callable[[Upload], Submission],
) -> Response:
    service, job_id = service_of(request), new_job_id()
    registry, key = service.registry, request.headers.get("idempotency-key")
    key = key and sha256(key.encode()).hexdigest()

    def check_room() -> None:
        if not (key and registry.jobs.with_key(key)):
            registry.jobs.check_room()
            registry.store.check_space()

    def submit(upload: Upload) -> tuple[Job, float]:
        submission = parse(upload)
        idempotency = Idempotency(key, _fingerprint(request, upload)) if key else None
        if earlier := idempotency and registry.jobs.repeated(idempotency):
            return earlier, submission.wait
        asked = submission.request()
        registry.jobs.check_room()
        registry.uploads.begin(job_id)
        if upload.names:
            registry.store.put(upload.folder, upload_key(job_id))
        job = registry.jobs.submit(job_id, kind, submission.model, asked, idempotency)
        service.announce(job)
        return job, submission.wait

    await run_in_threadpool(check_room)
    with registry.store.scratch(job_id) as folder:
        upload = await receive(request, folder, parts, registry, service.limits.upload_bytes)
        job, wait = await run_in_threadpool(submit, upload)
    return await started_reply(service, job, wait)


def _fingerprint(request: Request, upload: Upload) -> str:
    fields = sorted((field for field in upload.fields if field[0] != "wait"), key=lambda field: field[0])
    digest = sha256(
        orjson.dumps([request.url.path, fields, *(upload.parts if len(set(upload.parts)) > 1 else ())])
    )
    for number in range(len(upload.names)):
        digest.update(bytes.fromhex(checksum(upload.folder / str(number))))
    return digest.hexdigest()
