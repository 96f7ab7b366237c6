"""Lists, promotes, pins and deletes models and versions."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Path, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from nearword.db.names import Reference, check_name, parse_reference
from nearword_app.routes.redaction import redacted
from nearword_app.service.service import Service, service_of

router = APIRouter(tags=["models"])

Name = Annotated[str, Path(examples=["default"])]
NameOrVersion = Annotated[
    str, Path(description="`NAME`, or `NAME@VERSION` for one version.", examples=["default@1"])
]
Report = Annotated[dict[str, Any] | None, AfterValidator(redacted)]


class VersionView(BaseModel):
    model_config = ConfigDict(extra="allow")

    version: int
    live: bool
    was_live: bool = Field(description="Whether it is live, or ever was.")
    held_back: list[str] = Field(description="Why its job did not make it live; empty if it did.")
    pinned: bool
    job: str
    created_at: datetime
    words: int
    dim: int
    text_dim: int = Field(description="Numbers in a vector of `/v1/embeddings`.")
    options: dict[str, Any] | None = None
    corpus: Report = None
    index: dict[str, Any] = Field(description="The FAISS index and its measured `recall_at_10`.")
    scores: Annotated[dict[str, Any], AfterValidator(redacted)] = Field(description="By evaluation set.")
    changes: Report = Field(description="From the version that was live when it was made.")


class ModelView(BaseModel):
    name: str
    live: int | None
    versions: list[VersionView] = Field(description="The newest first.")


class ModelList(BaseModel):
    models: list[ModelView]


class Promotion(BaseModel):
    version: int = Field(ge=1, lt=10**9, examples=[1])


@router.get("/models")
def list_models(request: Request) -> ModelList:
    service = service_of(request)
    described = service.registry.versions.describe()
    service.models.refresh()
    return ModelList.model_validate({"models": described})


@router.get("/models/{name}")
def get_model(request: Request, name: NameOrVersion) -> ModelView:
    """A model with all its versions, or with the one that is named."""
    service, reference = service_of(request), parse_reference(name)
    if "@" not in name:
        return _view(service, reference.name)
    return _view(service, reference.name, service.registry.versions.catalog().locate(reference).version)


@router.delete("/models/{name}", status_code=204)
def delete_model(request: Request, name: NameOrVersion) -> None:
    """Deletes a whole model, or one version that is neither live nor pinned.

    With a model go its jobs' samples of text, and its unfinished jobs are cancelled.
    """
    service, reference = service_of(request), parse_reference(name)
    if "@" in name:
        service.registry.versions.delete_version(reference)
    else:
        service.registry.versions.delete_model(reference.name)
    service.models.refresh()


@router.put("/models/{name}/live")
def promote(request: Request, name: Name, promotion: Promotion) -> ModelView:
    """Makes a version live: promotes a new one or rolls back to an old one, if its files are whole."""
    service = service_of(request)
    registry = service.registry
    located = registry.versions.catalog().locate(Reference(check_name(name), promotion.version))
    registry.open_model(located.location, training=False)  # afresh, as another replica would
    registry.versions.promote(name, promotion.version)
    return _view(service, name)


@router.put("/models/{name}/pin")
def pin(request: Request, name: NameOrVersion) -> ModelView:
    """Keeps a version from retention and deletion."""
    return _set_pin(service_of(request), parse_reference(name), True)


@router.delete("/models/{name}/pin")
def unpin(request: Request, name: NameOrVersion) -> ModelView:
    return _set_pin(service_of(request), parse_reference(name), False)


def _set_pin(service: Service, reference: Reference, pinned: bool) -> ModelView:
    return _view(service, reference.name, service.registry.versions.pin(reference, pinned))


def _view(service: Service, name: str, version: int | None = None) -> ModelView:
    view = ModelView(**service.registry.versions.describe(name)[0])
    service.models.refresh(name)
    view.versions = [shown for shown in view.versions if version in (None, shown.version)]
    return view
