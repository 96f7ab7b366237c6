"""Synonym rules for a search engine, and the same pairs for review."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from nearword.choices import RuleFormat, RuleKind
from nearword.errors import NearwordError
from nearword.formats.synonyms import Analyser, write_review, write_rules
from nearword.lookups import Model
from nearword.search.synonyms import Selection
from nearword.text.languages import ENGLISH_STOP_WORDS
from nearword_app.http.replies import reply_from
from nearword_app.routes.models import NameOrVersion
from nearword_app.service.served_models import Served
from nearword_app.service.service import Service, service_of

router = APIRouter(tags=["search"])


class RuleQuery(BaseModel):
    format: RuleFormat = Field("solr", description="`csv` and `json` are for review.")
    kind: list[RuleKind] = Field(
        list(Selection.kind),
        description="`related` words may be opposites, so review them. Repeat to combine.",
    )
    min_score: float = Field(Selection.min_score, ge=0, le=1, description="The least cosine in a pair.")
    min_count: int = Field(Selection.min_count, ge=1, lt=2**63, description="The least count of each word.")
    mutual: bool = Field(Selection.mutual, description="Related words must be each other's neighbours.")
    k: int = Field(Selection.k, ge=1, le=20, description="The most words that the model adds to a rule.")
    limit: int = Field(Selection.limit, ge=1, le=1_000_000, description="The most rules.")
    stop_words: str = Field(ENGLISH_STOP_WORDS, description="Words to leave out, with spaces between them.")


@router.get(
    "/models/{name}/synonyms",
    response_class=PlainTextResponse,
    responses={200: {"content": {"text/csv": {}, "application/json": {}}}},
)
async def synonyms(request: Request, name: NameOrVersion, query: Annotated[RuleQuery, Query()]) -> Response:
    """Rules such as `a => a, b`, one a line, that OpenSearch, Elasticsearch and Solr load."""
    service = service_of(request)
    served, analyser = await service.model(name), Analyser(query.stop_words.split())
    selection = query.model_dump(exclude={"stop_words", "format"})
    earlier = None if query.format == "solr" else await _earlier(service, served)

    def answer(cancelled: Callable[[], bool]) -> Response:
        pairs = served.model.synonyms(analyser.keeps_whole, cancelled, **selection)
        if query.format == "solr":
            return PlainTextResponse(write_rules(pairs, analyser))
        before = (
            None
            if earlier is None
            else dict.fromkeys(
                pair[:2] for pair in earlier.synonyms(analyser.keeps_whole, cancelled, **selection)
            )
        )
        if query.format == "csv":
            return Response(write_review(pairs, before), media_type="text/csv")
        now = {pair[:2] for pair in pairs}
        listed = [
            pair._asdict() | {"new": None if before is None else pair[:2] not in before} for pair in pairs
        ]
        return reply_from(
            served, {"pairs": listed, "dropped": [pair for pair in before or () if pair not in now]}
        )

    return await service.bulk(request, answer)


async def _earlier(service: Service, served: Served) -> Model | None:
    """The version that was live when this one was made, if it is still there."""
    (model,) = await run_in_threadpool(service.registry.versions.describe, served.name)
    for version in model["versions"]:
        if version["version"] == served.version and version["changes"]:
            with suppress(NearwordError):
                return (await service.model(f"{served.name}@{version['changes']['compared_with']}")).model
    return None
