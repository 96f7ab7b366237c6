"""Starts training."""

from dataclasses import asdict

import orjson
from fastapi import APIRouter, Request, Response

from nearword.errors import InvalidInput
from nearword.learning import plan
from nearword.registry.jobs import JobRequest
from nearword.registry.names import check_name, parse_reference
from nearword.text.readers import ReadOptions
from nearword_app.job_views import STARTS_A_JOB
from nearword_app.service import Service, service_of
from nearword_app.starting import Order, start_job
from nearword_app.submissions import TrainFields, openapi_for, parse_fields
from nearword_app.uploads import Upload

router = APIRouter(tags=["jobs"])


@router.post(
    "/train",
    **STARTS_A_JOB,
    openapi_extra=openapi_for(TrainFields, "corpus", with_options=True),
)
async def train(request: Request) -> Response:
    """Trains a new version of a model.

    Send the corpus as multipart `corpus` files, as the whole body, or as JSON with `texts`, or name it
    by `uri`. Options go in the query, the form or the JSON object.
    """
    parse_fields(request.query_params.multi_items(), TrainFields, with_options=True)  # before a long upload
    return await start_job(
        request, "train", "corpus", lambda upload: _understand(service_of(request), upload)
    )


def _understand(service: Service, upload: Upload) -> Order:
    given, options = parse_fields(upload.fields, TrainFields, with_options=True)
    options.check_limits(service.limits)
    reading = ReadOptions(tuple(given.field), given.encoding or None, given.format or None)
    if given.uri and (given.texts or upload.names):
        raise InvalidInput("invalid_option", "`uri` goes without files and `texts`.")
    for uri in given.uri:
        service.registry.corpora.check(uri)
    if given.texts:
        if upload.names or reading != ReadOptions():
            raise InvalidInput(
                "invalid_option", "`texts` goes without files, `field`, `encoding` and `format`."
            )
        with upload.new_file("texts.jsonl") as file:
            file.writelines(orjson.dumps({"text": text}) + b"\n" for text in given.texts)
    if not (upload.names or given.uri):
        raise InvalidInput(
            "no_corpus",
            "Send a corpus: as multipart `corpus` files, as the body, as JSON `texts` or by `uri`.",
        )
    base = None
    if given.base:
        located = service.registry.versions.catalog().locate(parse_reference(given.base))
        plan(options, service.registry.open_model(located.location).stored)
        base = f"{located.name}@{located.version}"
    request = JobRequest(
        files=upload.names,
        uris=given.uri,
        options=options.as_dict(),
        reading=asdict(reading),
        promote=given.promote,
        base=base,
    )
    return Order(check_name(given.model), request, given.wait)
