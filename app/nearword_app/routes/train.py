"""Starts training."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import orjson
from fastapi import APIRouter, Request, Response

from nearword.continuing import options_after
from nearword.corpus.reading.readers import ReadOptions
from nearword.db.jobs import JobRequest
from nearword.db.names import check_name, parse_reference
from nearword.errors import InvalidInput
from nearword.options import Options
from nearword_app.http.uploads import Upload
from nearword_app.routes.job_replies import STARTS_A_JOB
from nearword_app.routes.job_submission import Submission, start_job
from nearword_app.schemas.job_fields import TrainFields, openapi_for, parse_fields
from nearword_app.service.service import Service, service_of

router = APIRouter(tags=["jobs"])

_PARTS = ("corpus", "queries", "clicks")


@router.post(
    "/train",
    **STARTS_A_JOB,
    openapi_extra=openapi_for(TrainFields, _PARTS, with_options=True),
)
async def train(request: Request) -> Response:
    """Trains a new version of a model.

    Send the corpus as multipart `corpus` files, as the whole body, or as JSON with `texts`, or name it by
    `uri`. A query log and clicks may come along, as `queries` and `clicks`. Options go in the query, the form
    or the JSON object.
    """
    parse_fields(request.query_params.multi_items(), TrainFields, with_options=True)  # before a long upload
    return await start_job(request, "train", _PARTS, lambda upload: _parse(service_of(request), upload))


def _parse(service: Service, upload: Upload) -> Submission:
    given, options = parse_fields(upload.fields, TrainFields, with_options=True)
    model = check_name(given.model)
    named = (given.encoding, given.format, given.id_field, given.group_by)
    encoding, format, id_field, group_by = (value or None for value in named)
    reading = ReadOptions(tuple(given.field), encoding, format, id_field, group_by, bool(options.items))
    if given.uri and (given.texts or upload.files("corpus")):
        raise InvalidInput("invalid_option", "`uri` goes without files and `texts`.")
    if given.texts:
        if upload.files("corpus"):
            raise InvalidInput("invalid_option", "`texts` goes without files.")
        reading.check_fits_texts()
        _write_records(upload, "texts", "corpus", ({"text": text} for text in given.texts))
    for part, records in (("queries", given.queries), ("clicks", given.clicks)):
        if records:
            _write_records(upload, part, part, records)
    return Submission(model, partial(_request, service, upload, given, options, reading), given.wait)


def _request(
    service: Service, upload: Upload, given: TrainFields, options: Options, reading: ReadOptions
) -> JobRequest:
    """With the checks that depend on the service's settings and versions."""
    options.check_limits(service.limits)
    service.registry.settings.check_teacher(options.teacher)
    for uri in (*given.uri, *given.queries_uri, *given.clicks_uri):
        service.registry.corpora.check(uri)
    base = None
    if given.base:
        located = service.registry.versions.catalog().locate(parse_reference(given.base))
        continued = options_after(options, service.registry.versions.description(located))
        reading = replace(reading, items=bool(continued.items))
        base = f"{located.name}@{located.version}"
    # Last, so that a request with no corpus tries everything else before a long upload.
    if not (upload.files("corpus") or given.uri):
        raise InvalidInput(
            "no_corpus",
            "Send a corpus: as multipart `corpus` files, as the body, as JSON `texts` or by `uri`.",
        )
    return JobRequest(
        files=upload.names,
        parts=upload.parts,
        uris=given.uri,
        log_uris={"queries": given.queries_uri, "clicks": given.clicks_uri},
        options=options.as_dict(),
        reading=reading.as_dict(),
        promote=given.promote,
        base=base,
    )


def _write_records(upload: Upload, name: str, part: str, records: Iterable[object]) -> None:
    with upload.new_file(f"{name}.jsonl", part) as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in records)
