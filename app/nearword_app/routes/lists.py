"""The operator's lists. They belong to a model's name, outlive retraining, and shape every lookup."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from nearword.db.names import check_name
from nearword.errors import TooLarge
from nearword.search.lists import checked_term
from nearword_app.http.body_limits import MOST_LISTED
from nearword_app.routes.models import Name
from nearword_app.service.service import service_of

router = APIRouter(tags=["lists"])

Verdict = Literal["accept", "reject"]
Treatment = Literal["protect", "block"]


Term = Annotated[str, StringConstraints(strip_whitespace=True, max_length=255), AfterValidator(checked_term)]


class PairList(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pairs: list[tuple[Term, Term]] = Field(max_length=MOST_LISTED, examples=[[["tv", "television"]]])


class WordList(BaseModel):
    model_config = ConfigDict(extra="forbid")

    words: list[Term] = Field(max_length=MOST_LISTED, examples=[["ridgid"]])


class PairChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    add: list[tuple[Term, Term]] = Field([], examples=[[["tv", "television"]]])
    remove: list[tuple[Term, Term]] = []


class WordChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    add: list[Term] = Field([], examples=[["ridgid"]])
    remove: list[Term] = []


@router.get("/models/{name}/synonyms/{verdict}")
def get_pairs(request: Request, name: Name, verdict: Verdict) -> PairList:
    return PairList(pairs=_get(request, name, verdict))


@router.put("/models/{name}/synonyms/{verdict}")
def put_pairs(request: Request, name: Name, verdict: Verdict, given: PairList) -> PairList:
    """An accepted pair always leads from its first term to its second. A rejected one never appears."""
    _put(request, name, verdict, given.pairs)
    return given


@router.patch("/models/{name}/synonyms/{verdict}")
def patch_pairs(request: Request, name: Name, verdict: Verdict, change: PairChange) -> PairList:
    """Removes and adds entries, and keeps all others."""
    return PairList(pairs=_patch(request, name, verdict, change))


@router.get("/models/{name}/words/{treatment}")
def get_words(request: Request, name: Name, treatment: Treatment) -> WordList:
    return WordList(words=_get(request, name, treatment))


@router.put("/models/{name}/words/{treatment}")
def put_words(request: Request, name: Name, treatment: Treatment, given: WordList) -> WordList:
    """A protected word is never corrected. A blocked word is never offered."""
    _put(request, name, treatment, given.words)
    return given


@router.patch("/models/{name}/words/{treatment}")
def patch_words(request: Request, name: Name, treatment: Treatment, change: WordChange) -> WordList:
    """Removes and adds entries, and keeps all others."""
    return WordList(words=_patch(request, name, treatment, change))


@router.get("/models/{name}/corrections")
def get_corrections(request: Request, name: Name) -> PairList:
    return PairList(pairs=_get(request, name, "corrections"))


@router.put("/models/{name}/corrections")
def put_corrections(request: Request, name: Name, given: PairList) -> PairList:
    """The first term of each pair is always corrected to the second."""
    _put(request, name, "corrections", given.pairs)
    return given


@router.patch("/models/{name}/corrections")
def patch_corrections(request: Request, name: Name, change: PairChange) -> PairList:
    """Removes and adds entries, and keeps all others."""
    return PairList(pairs=_patch(request, name, "corrections", change))


def _get(request: Request, name: str, list_name: str) -> list[Any]:
    registry = service_of(request).registry
    registry.versions.describe(check_name(name))  # raises if there is no such model
    return registry.lists.of(name).get(list_name, [])


def _put(request: Request, name: str, list_name: str, entries: list[Any]) -> None:
    _update(request, name, list_name, lambda _: entries)


def _patch(request: Request, name: str, list_name: str, change: PairChange | WordChange) -> list[Any]:
    gone, added = {*change.remove, *change.add}, dict.fromkeys(change.add)

    def changed(stored: list[Any] | None) -> list[Any]:
        entries = (each if isinstance(each, str) else tuple(each) for each in stored or ())
        result = [*(each for each in entries if each not in gone), *added]
        if len(result) > MOST_LISTED:
            raise TooLarge("batch_too_large", f"A list may hold up to {MOST_LISTED:,} entries.")
        return result

    return _update(request, name, list_name, changed)


def _update(request: Request, name: str, list_name: str, change: Callable[[Any], list[Any]]) -> list[Any]:
    service = service_of(request)
    service.registry.versions.describe(check_name(name))
    entries: list[Any] = service.registry.lists.update(name, list_name, change)
    service.models.refresh(name)
    return entries
