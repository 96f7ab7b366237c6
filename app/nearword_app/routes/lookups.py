"""Neighbours, vectors, analogies and similarity."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response

from nearword.choices import AnalogyMethod
from nearword.errors import InvalidInput, NotFound, TooLarge
from nearword.lookups import Neighbour
from nearword.search.resolve import Resolved
from nearword.search.similar import Filters, Scored
from nearword.search.similar import Similar as SimilarWords
from nearword_app.http.replies import reply_from
from nearword_app.schemas.lookups import (
    Analogy,
    Batch,
    How,
    K,
    MinCount,
    MinScore,
    ModelName,
    Raw,
    Similar,
    SimilarBatch,
    SimilarItems,
    Similarity,
    Vector,
    VectorBatch,
    VectorItems,
    with_query,
    word_like,
)
from nearword_app.service.served_models import Served
from nearword_app.service.service import service_of

router = APIRouter(tags=["lookups"])


@router.get("/similar", response_model=Similar)
async def similar(
    request: Request,
    word: Annotated[str, word_like("car")],
    k: K = 10,
    raw: Raw = None,
    min_count: MinCount = 0,
    min_score: MinScore = -2,
    model: ModelName = "default",
    resolve: How = "auto",
) -> Response:
    """Other words that are used as this one is, and its own forms."""
    service = service_of(request)
    served = await service.model(model)
    found = served.model.resolve(word, resolve)
    near = await service.neighbours(served, found, Filters(k, raw, min_count, min_score))
    return reply_from(served, _similar_item(found, near))


@router.get("/vector", response_model=Vector)
async def vector(
    request: Request,
    word: Annotated[str, word_like("enviroment")],
    normalize: bool = True,
    model: ModelName = "default",
    resolve: How = "auto",
) -> Response:
    """A word's vector, at unit length unless `normalize=false`. The word may be unseen or misspelt."""
    served = await service_of(request).model(model)
    return reply_from(served, _vector_item(served.model.resolve(word, resolve), normalize))


@router.get("/analogy", response_model=Analogy)
async def analogy(
    request: Request,
    a: Annotated[str, word_like("man")],
    b: Annotated[str, word_like("king")],
    c: Annotated[str, word_like("woman")],
    k: K = 10,
    method: AnalogyMethod = "add",
    model: ModelName = "default",
    resolve: How = "auto",
) -> Response:
    """`a` is to `b` as `c` is to the results."""
    service = service_of(request)
    served = await service.model(model)

    def answer() -> Response:
        return reply_from(
            served, {"results": _scored(served.model.analogy(a, b, c, k, method=method, resolve=resolve))}
        )

    return await (service.search(served, 1, k, answer) if method == "add" else service.slow(answer))


@router.get("/similarity", response_model=Similarity)
async def similarity(
    request: Request,
    a: Annotated[str, word_like("car")],
    b: Annotated[str, word_like("truck")],
    model: ModelName = "default",
    resolve: How = "auto",
) -> Response:
    """The cosine between two words."""
    served = await service_of(request).model(model)
    return reply_from(served, {"score": served.model.similarity(a, b, resolve=resolve)})


@router.post("/similar", response_model=SimilarItems)
async def similar_batch(
    request: Request,
    batch: SimilarBatch,
    k: K = 10,
    raw: Raw = None,
    min_count: MinCount = 0,
    min_score: MinScore = -2,
    model: ModelName = "default",
    resolve: How = "auto",
) -> Response:
    """Neighbours of many words, all from one version. An unknown word fails its own item only."""
    batch = with_query(
        batch, k=k, raw=raw, min_count=min_count, min_score=min_score, model=model, resolve=resolve
    )
    most = service_of(request).limits.batch_results
    if len(batch.words) * batch.k > most:
        raise TooLarge("batch_too_large", f"Words times `k` may be up to {most:,}. Split the batch.")

    def items(served: Served, found: list[Resolved]) -> list[dict[str, Any]]:
        filters = Filters(batch.k, batch.raw, batch.min_count, batch.min_score)
        return list(map(_similar_item, found, served.model.neighbours(found, filters)))

    return await _batch(request, batch, batch.k, items)


@router.post("/vector", response_model=VectorItems)
async def vector_batch(
    request: Request,
    batch: VectorBatch,
    normalize: bool = True,
    model: ModelName = "default",
    resolve: How = "auto",
) -> Response:
    """Vectors of many words, all from one version. An unknown word fails its own item only."""
    batch = with_query(batch, normalize=normalize, model=model, resolve=resolve)
    return await _batch(
        request, batch, 0, lambda _, found: [_vector_item(word, batch.normalize) for word in found]
    )


async def _batch(
    request: Request, batch: Batch, k: int, items: Callable[[Served, list[Resolved]], list[dict[str, Any]]]
) -> Response:
    service = service_of(request)
    if len(batch.words) > service.limits.batch:
        raise TooLarge("batch_too_large", f"A batch may hold up to {service.limits.batch:,} words. Split it.")
    served = await service.model(batch.model)

    def answer() -> Response:
        found, failed = [], {}
        for at, word in enumerate(batch.words):
            try:
                found.append(served.model.resolve(word, batch.resolve))
            except (NotFound, InvalidInput) as error:
                failed[at] = {"word": word, "error": {"code": error.code, "detail": error.detail}}
        answered = iter(items(served, found))
        return reply_from(
            served, {"items": [failed.get(at) or next(answered) for at in range(len(batch.words))]}
        )

    return await service.search(served, len(batch.words), k, answer)


def _how_found(found: Resolved) -> dict[str, Any]:
    return {
        "word": found.word,
        "match": found.match,
        "resolved": found.resolved,
        "confidence": found.confidence,
    }


def _scored(neighbours: list[Neighbour]) -> list[dict[str, Any]]:
    return [{"word": word, "score": score} for word, score in neighbours]


def _similar_item(found: Resolved, near: SimilarWords) -> dict[str, Any]:
    item = _how_found(found)
    item["results"], item["forms"] = _sourced(near.results), _sourced(near.forms)
    return item


def _sourced(listed: list[Scored]) -> list[dict[str, Any]]:
    return [{"word": word, "score": score, "source": source} for word, score, source in listed]


def _vector_item(found: Resolved, normalize: bool) -> dict[str, Any]:
    return _how_found(found) | {"vector": found.vector(normalize)}
