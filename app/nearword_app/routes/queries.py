"""Search queries: what they meant, and how they go on."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from nearword.errors import InvalidInput, TooLarge
from nearword.search.expansion import MIN_SCORE, RELATED, Alternative, Term
from nearword_app.http.replies import reply_from
from nearword_app.schemas.lookups import FromVersion, K, ModelName, with_query
from nearword_app.service.service import service_of, words_in

router = APIRouter(tags=["search"])

Related = Annotated[int, Query(ge=0, description="The most related words for each term.")]
MinScore = Annotated[
    float, Query(ge=-1, le=1, description="The least cosine of a form or a word on the topic.")
]
MinConfidence = Annotated[
    float, Query(ge=0, le=1, description="A less likely correction is only an alternative.")
]


class ExpandedQuery(BaseModel):
    corrected: str = Field(description="The whole query as it was meant.", examples=["environment law"])
    confidence: float = Field(description="That `corrected` is right.")
    alternatives: list[Alternative]
    drop: list[int] = Field(
        description="Places in `terms`, in the order to give them up if nothing matches all."
    )
    terms: list[Term]


class Expansion(ExpandedQuery, FromVersion): ...


class FailedQuery(BaseModel):
    error: dict[str, str] = Field(description="`code` and `detail`, as in a problem document.")


class Expansions(FromVersion):
    items: list[ExpandedQuery | FailedQuery]


class QueryBatch(BaseModel):
    """The other fields may also be given in the query."""

    model_config = ConfigDict(extra="forbid")

    queries: list[str] = Field(examples=[["enviroment law", "student lone"]])
    model: str = "default"
    k: int = Field(RELATED, ge=0)
    min_score: float = Field(MIN_SCORE, ge=-1, le=1)
    min_confidence: float = Field(0, ge=0, le=1)


class Completion(BaseModel):
    text: str = Field(examples=["refrigerator"])
    score: float


class Completions(FromVersion):
    results: list[Completion]


@router.get("/expand", response_model=Expansion)
async def expand(
    request: Request,
    q: Annotated[str, Query(description="A search query, as it was typed.", examples=["enviroment law"])],
    k: Related = RELATED,
    min_score: MinScore = MIN_SCORE,
    min_confidence: MinConfidence = 0,
    model: ModelName = "default",
) -> Response:
    """The query as it was meant, and its terms, each with a weight and related words."""
    service = service_of(request)
    served = await service.model(model)
    found = await service.search(
        served, words_in(q), k, lambda: served.model.expand(q, k, min_score, min_confidence)
    )
    return reply_from(served, found.as_dict())


@router.post("/expand", response_model=Expansions)
async def expand_batch(
    request: Request,
    batch: QueryBatch,
    k: Related = RELATED,
    min_score: MinScore = MIN_SCORE,
    min_confidence: MinConfidence = 0,
    model: ModelName = "default",
) -> Response:
    """Many queries, all from one version. One that is too long fails its own item only."""
    service, batch = (
        service_of(request),
        with_query(batch, k=k, min_score=min_score, min_confidence=min_confidence, model=model),
    )
    words, limits = sum(map(words_in, batch.queries)), service.limits
    if len(batch.queries) > limits.batch or words > 10 * limits.batch:
        raise TooLarge(
            "batch_too_large", f"A batch may hold up to {limits.batch:,} queries of ten words. Split it."
        )
    served = await service.model(batch.model)

    def item(query: str) -> dict[str, object]:
        try:
            return served.model.expand(query, batch.k, batch.min_score, batch.min_confidence).as_dict()
        except InvalidInput as error:
            if error.code != "query_too_long":
                raise
            return {"error": {"code": error.code, "detail": error.detail}}

    return await service.search(
        served, words, batch.k, lambda: reply_from(served, {"items": list(map(item, batch.queries))})
    )


@router.get("/complete", response_model=Completions)
async def complete(
    request: Request,
    q: Annotated[str, Query(description="What has been typed so far.", examples=["envir"])],
    k: K = 10,
    model: ModelName = "default",
) -> Response:
    """Words and logged queries that go on from a prefix, forgiving a slip in it."""
    service = service_of(request)
    served = await service.model(model)
    found = await service.search(served, words_in(q), k, lambda: served.model.complete(q, k))
    return reply_from(served, {"results": [each._asdict() for each in found]})
