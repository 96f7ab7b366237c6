"""Synonym rules for a search engine, and the lists that overrule the model."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import PlainTextResponse
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from nearword.db.model_data import ModelData
from nearword.db.names import check_name
from nearword.formats.synonyms import ENGLISH_STOP_WORDS, loadable, write_rules
from nearword.search.synonyms import Kind, Selection, choose_rules
from nearword_app.routes.models import Name, NameOrVersion
from nearword_app.service.service import Service, service_of

router = APIRouter(tags=["search"])

Verdict = Literal["accept", "reject"]
_MOST_PAIRS = 100_000


def _checked(word: str) -> str:
    if not loadable([])(word):
        raise ValueError("a term needs a letter or a digit, and may hold no line end or control character")
    return word


Word = Annotated[str, StringConstraints(strip_whitespace=True, max_length=255), AfterValidator(_checked)]


class PairList(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pairs: list[tuple[Word, Word]] = Field(max_length=_MOST_PAIRS, examples=[[["tv", "television"]]])


class RuleQuery(BaseModel):
    kind: list[Kind] = Field(
        list(Selection.kind),
        description="`related` words may be opposites, so review them. Repeat to combine.",
    )
    min_score: float = Field(Selection.min_score, ge=0, le=1, description="The least cosine in a pair.")
    min_count: int = Field(Selection.min_count, ge=1, lt=2**63, description="The least count of each word.")
    mutual: bool = Field(
        Selection.mutual, description="Forms and related words must be each other's neighbours."
    )
    k: int = Field(Selection.k, ge=1, le=20, description="The most words that the model adds to a rule.")
    limit: int = Field(Selection.limit, ge=1, le=1_000_000, description="The most rules.")
    stop_words: str = Field(ENGLISH_STOP_WORDS, description="Words to leave out, with spaces between them.")


@router.get("/models/{name}/synonyms", response_class=PlainTextResponse)
async def synonyms(
    request: Request, name: NameOrVersion, query: Annotated[RuleQuery, Query()]
) -> PlainTextResponse:
    """Rules such as `a => a, b`, one a line, that OpenSearch, Elasticsearch and Solr load."""
    service = service_of(request)
    served = await service.model(name)
    selection = Selection(**query.model_dump(exclude={"stop_words"}))

    def rules() -> str:
        lists, usable = _lists(service).of(served.name), loadable(query.stop_words.split())
        return write_rules(
            choose_rules(served.model.stored, served.model.resolver, selection, usable=usable, **lists)
        )

    return PlainTextResponse(await service.slow(rules))


@router.get("/models/{name}/synonyms/{verdict}")
def get_list(request: Request, name: Name, verdict: Verdict) -> PairList:
    service = service_of(request)
    return PairList(pairs=_lists(service).of(_existing(service, name)).get(verdict, []))


@router.put("/models/{name}/synonyms/{verdict}")
def put_list(request: Request, name: Name, verdict: Verdict, given: PairList) -> PairList:
    """Replaces a list, which holds for every version of the model.

    An accepted pair always leads from its first word to its second. A rejected pair never appears, either
    way round.
    """
    service = service_of(request)
    _lists(service).put(_existing(service, name), verdict, given.pairs)
    return given


def _lists(service: Service) -> ModelData:
    return ModelData(service.registry.database, "synonyms")


def _existing(service: Service, name: str) -> str:
    service.registry.versions.describe(check_name(name))  # raises if there is no such model
    return name
