"""Imports and exports models as fastText and word2vec files."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from nearword.choices import ExportFormat
from nearword.db.jobs import JobRequest
from nearword.db.names import check_name
from nearword.errors import InvalidInput
from nearword.formats.exporting import SUFFIXES, export_model
from nearword_app.http.downloads import Download
from nearword_app.http.uploads import Upload
from nearword_app.routes.job_replies import STARTS_A_JOB
from nearword_app.routes.job_submission import Submission, start_job
from nearword_app.routes.models import Name, NameOrVersion
from nearword_app.schemas.job_fields import JobFields, openapi_for, parse_fields
from nearword_app.service.service import service_of

router = APIRouter(tags=["models"])


@router.post(
    "/models/{name}/import",
    **STARTS_A_JOB,
    openapi_extra=openapi_for(JobFields, ["file"]),
)
async def import_file(request: Request, name: Name) -> Response:
    """Makes a new version from a fastText `.bin` or `.vec`, word2vec or GloVe file, compressed or not."""
    check_name(name)
    parse_fields(request.query_params.multi_items(), JobFields)  # before a long upload
    return await start_job(request, "import", ["file"], lambda upload: _parse(name, upload))


@router.get(
    "/models/{name}/export",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/octet-stream": {}}, "description": "The model's file."}},
)
async def export_file(
    request: Request,
    name: NameOrVersion,
    format: Annotated[
        ExportFormat, Query(description="Only `fasttext` and `compact` carry n-grams.")
    ] = "fasttext",
) -> Response:
    """The model as a file that fastText or gensim loads."""
    service = service_of(request)
    served = await service.model(name)
    return Download(
        lambda: export_model(served.model.stored, format),
        f"{served.name}-{served.version}{SUFFIXES[format]}",
        service.downloads,
        service.registry.settings.stall_seconds,
    )


def _parse(name: str, upload: Upload) -> Submission:
    given, _ = parse_fields(upload.fields, JobFields)
    if len(upload.names) != 1:
        raise InvalidInput("bad_upload", "Send one model file: as the multipart `file`, or as the body.")
    return Submission(name, lambda: JobRequest(files=upload.names, promote=given.promote), given.wait)
