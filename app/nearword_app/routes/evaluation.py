"""Scores a version, and keeps the sets for scoring later ones."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Request
from pydantic import BaseModel, Field

from nearword.db.jobs import new_job_id
from nearword.db.names import Reference, check_name
from nearword.errors import InvalidInput, NotFound
from nearword.evaluation.scores import Kind, score
from nearword.evaluation.sets import read_evaluation_set
from nearword_app.http.uploads import Upload, receive
from nearword_app.routes.models import Name, NameOrVersion
from nearword_app.schemas.job_fields import openapi_for, parse_fields
from nearword_app.schemas.lookups import FromVersion
from nearword_app.service.served_models import Served
from nearword_app.service.service import Service, service_of

router = APIRouter(tags=["models"])


class EvaluateFields(BaseModel):
    name: str = Field("", max_length=255, description="The set's name, if it is not the file's.")
    kind: Kind | None = Field(None, description="What the file's columns must hold.")


class ScoreView(BaseModel):
    kind: Kind
    score: float | None = Field(
        description="Spearman's correlation, or the share that is right.", examples=[0.68]
    )
    used: int = Field(description="Rows that the model could answer; the score is over these.")
    total: int
    coverage: float


class Evaluation(FromVersion):
    scores: dict[str, ScoreView]


@router.post("/models/{name}/evaluate", openapi_extra=openapi_for(EvaluateFields, "file", required=False))
async def evaluate(request: Request, name: NameOrVersion) -> Evaluation:
    """Scores a version on similarity, analogy or misspelling files, sent as multipart `file` or as the body.

    The model keeps each set under its name and scores every new version on it. With no file, the kept sets
    are used.
    """
    service = service_of(request)
    served = await service.model(name)
    with service.registry.store.scratch(new_job_id()) as folder:
        upload = await receive(request, folder, "file", service.registry, service.limits.record_bytes)
        return await service.slow(lambda: _evaluate(service, served, upload))


@router.delete("/models/{name}/evaluate/{set}", status_code=204)
def forget_set(request: Request, name: Name, set_name: Annotated[str, Path(alias="set")]) -> None:
    """Stops scoring new versions on a set."""
    if not (
        set_name.isprintable()
        and service_of(request).registry.evaluation_sets.remove(check_name(name), set_name)
    ):
        raise NotFound("unknown_evaluation_set", f"{name} keeps no evaluation set called {set_name!r}.")


def _evaluate(service: Service, served: Served, upload: Upload) -> Evaluation:
    given, registry = parse_fields(upload.fields, EvaluateFields)[0], service.registry
    sets: dict[str, Any] = {}
    for number, file_name in enumerate(upload.names):
        name = (given.name or file_name).rpartition("/")[2][:255]
        content = read_evaluation_set(
            (upload.folder / str(number)).read_bytes(), name or "The file", given.kind
        )
        name = name or content["kind"]
        if name in sets or not name.isprintable():
            raise InvalidInput(
                "bad_evaluation_set", f"Each set needs a printable name of its own; {name!r} is not one."
            )
        sets[name] = content
    scored = sets or registry.evaluation_sets.of(served.name)
    if not scored:
        raise InvalidInput("bad_evaluation_set", f"Send a `file`: {served.name} keeps no evaluation set yet.")
    scores = {name: score(served.model, **content) for name, content in scored.items()}
    registry.versions.add_scores(Reference(served.name, served.version), scores)
    for name, content in sets.items():
        registry.evaluation_sets.put(served.name, name, content)
    return Evaluation.model_validate({"model": served.name, "version": served.version, "scores": scores})
