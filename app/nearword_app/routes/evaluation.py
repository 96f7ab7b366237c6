"""Scores a version, and keeps the sets for scoring later ones."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Request
from pydantic import BaseModel, Field

from nearword.corpus.reading.readers import CorpusFile, Reader, ReadOptions
from nearword.db.jobs import new_job_id
from nearword.db.names import Reference, check_name
from nearword.errors import InvalidInput, NotFound
from nearword.evaluation.scores import Kind, score
from nearword.evaluation.search_sets import read_search_set
from nearword.evaluation.sets import read_evaluation_set
from nearword_app import reading_help
from nearword_app.http.uploads import Upload, receive
from nearword_app.routes.models import Name, NameOrVersion
from nearword_app.schemas.job_fields import openapi_for, parse_fields
from nearword_app.schemas.lookups import FromVersion
from nearword_app.service.served_models import Served
from nearword_app.service.service import Service, service_of

router = APIRouter(tags=["models"])

_PARTS = ("file", "judgments", "documents", "queries")


class EvaluateFields(BaseModel):
    name: str = Field("", max_length=255, description="The set's name, if it is not the file's.")
    kind: Kind | None = Field(None, description="What the file's columns must hold.")
    field: list[str] = Field([], description=reading_help.FIELD)
    id_field: str = Field("", description=reading_help.ID_FIELD)
    encoding: str = Field("", description=reading_help.ENCODING)


class ScoreView(BaseModel):
    kind: Kind
    score: float | None = Field(
        description="Spearman's correlation, the share that is right, or nDCG@10.", examples=[0.68]
    )
    used: int = Field(description="Rows that the model could answer; the score is over these.")
    total: int
    coverage: float
    methods: dict[str, dict[str, Any]] | None = Field(
        None, description="For searches: the figures of each way."
    )
    won: list[dict[str, Any]] | None = Field(None, description="The queries that `/expand` helped most.")
    lost: list[dict[str, Any]] | None = None


class Evaluation(FromVersion):
    scores: dict[str, ScoreView]


@router.post(
    "/models/{name}/evaluate",
    openapi_extra=openapi_for(EvaluateFields, _PARTS, required=False),
    response_model_exclude_unset=True,
)
async def evaluate(request: Request, name: NameOrVersion) -> Evaluation:
    """Scores a version on ratings, analogies or corrections, sent as multipart `file` or as the body.

    For searches, send `judgments` and `documents`, and `queries` if the judgments name them by id.

    The model keeps each set under its name and scores every new version on it. With no file, the kept sets
    are used.
    """
    service = service_of(request)
    served = await service.model(name)
    with service.registry.store.scratch(new_job_id()) as folder:
        upload = await receive(request, folder, _PARTS, service.registry, service.limits.record_bytes)
        return await service.bulk(request, partial(_evaluate, service, served, upload))


@router.delete("/models/{name}/evaluate/{set}", status_code=204)
def forget_set(request: Request, name: Name, set_name: Annotated[str, Path(alias="set")]) -> None:
    """Stops scoring new versions on a set."""
    if not (
        set_name.isprintable()
        and service_of(request).registry.evaluation_sets.remove(check_name(name), set_name)
    ):
        raise NotFound("unknown_evaluation_set", f"{name} keeps no evaluation set called {set_name!r}.")


def _evaluate(service: Service, served: Served, upload: Upload, cancelled: Callable[[], bool]) -> Evaluation:
    registry, sets = service.registry, dict[str, Any]()
    for name, content in _read(service, upload):
        if name in sets or not name.isprintable():
            raise InvalidInput(
                "bad_evaluation_set", f"Each set needs a printable name of its own; {name!r} is not one."
            )
        sets[name] = content
    scored = sets or registry.evaluation_sets.of(served.name)
    if not scored:
        raise InvalidInput("bad_evaluation_set", f"Send a `file`: {served.name} keeps no evaluation set yet.")
    scores = {name: score(served.model, **content, cancelled=cancelled) for name, content in scored.items()}
    if empty := [name for name in sets if scores[name]["score"] is None]:
        raise InvalidInput(
            "bad_evaluation_set",
            f"The model can score nothing of {empty[0]}, so no set was kept. Check its language and columns.",
        )
    if not cancelled():
        registry.versions.add_scores(Reference(served.name, served.version), scores)
        for name, content in sets.items():
            registry.evaluation_sets.put(served.name, name, content)
    return Evaluation.model_validate({"model": served.name, "version": served.version, "scores": scores})


def _read(service: Service, upload: Upload) -> Iterator[tuple[str, dict[str, Any]]]:
    given = parse_fields(upload.fields, EvaluateFields)[0]

    def named(file: CorpusFile) -> str:
        return (given.name or file.name).rpartition("/")[2][:255]

    for file in upload.files("file"):
        content = read_evaluation_set(file.path.read_bytes(), named(file) or "The file", given.kind)
        yield named(file) or content["kind"], content
    if any(parts := [upload.files(part) for part in _PARTS[1:]]):
        reading = ReadOptions(tuple(given.field), given.encoding or None, id_field=given.id_field or None)
        judgments, documents, queries = parts
        content = read_search_set(judgments, documents, queries, Reader(reading, service.limits))
        yield named(judgments[0]) or "search", content
