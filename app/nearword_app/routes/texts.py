"""Search queries and whole texts."""

from base64 import b64encode
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, field_validator

from nearword.errors import InvalidInput
from nearword.search.expansion import MIN_SCORE, RELATED, Term
from nearword.search.text_vectors import pool
from nearword_app.http.replies import reply
from nearword_app.schemas.lookups import FromVersion, ModelName
from nearword_app.service.service import service_of

router = APIRouter(tags=["search"])


class Expansion(FromVersion):
    terms: list[Term]


class EmbeddingsRequest(BaseModel):
    input: list[str] = Field(min_length=1, examples=[["the student drives a car"]])
    model: str = Field(description="`NAME@VERSION` or, knowingly, `NAME@live`.", examples=["default@live"])
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = Field(None, description="If given, it must be the model's own.")

    @field_validator("input", mode="before", json_schema_input_type=str | list[str])
    @classmethod
    def _texts(cls, given: Any) -> Any:
        for at, text in enumerate(given if isinstance(given, list) else []):
            if isinstance(text, int | list):
                raise InvalidInput(
                    "token_ids",
                    f"`input[{at}]` holds token ids, which mean nothing to this model. Send the text itself; "
                    "in LangChain, set check_embedding_ctx_length=False.",
                )
        return [given] if isinstance(given, str) else given


class Embedding(BaseModel):
    object: Literal["embedding"]
    index: int
    embedding: list[float] | str = Field(description="At unit length. In base64, little-endian float32.")


class EmbeddingsReply(BaseModel):
    object: Literal["list"]
    data: list[Embedding]
    model: str = Field(description="The version that answered.", examples=["default@1"])
    usage: dict[str, int]


@router.get("/expand", response_model=Expansion)
async def expand(
    request: Request,
    q: Annotated[str, Query(description="A search query, as it was typed.", examples=["enviroment law"])],
    k: Annotated[int, Query(ge=0, description="The most related words for each term.")] = RELATED,
    min_score: Annotated[float, Query(ge=-1, le=1, description="Their least cosine.")] = MIN_SCORE,
    model: ModelName = "default",
) -> Response:
    """The query's own terms, each with its correction and weighted related words."""
    service = service_of(request)
    served = await service.model(model)
    terms = await service.search(served, _words_in(q), k, lambda: served.model.expand(q, k, min_score))
    return reply({"model": served.name, "version": served.version, "terms": terms})


@router.post("/v1/embeddings", response_model=EmbeddingsReply)
async def embeddings(request: Request, asked: EmbeddingsRequest) -> Response:
    """Vectors of texts, in the shape of OpenAI's API. Those of different versions must not be mixed."""
    if "@" not in asked.model:
        raise InvalidInput(
            "version_needed",
            "Stored vectors go stale when the model is retrained, so `model` must be NAME@VERSION or, "
            "knowingly, NAME@live.",
        )
    service = service_of(request)
    name, version, model = served = await service.model(asked.model)
    if asked.dimensions not in (None, dim := model.stored.units.shape[1]):
        raise InvalidInput("invalid_request", f"`dimensions` must be {dim} for this model, or left out.")

    def answer() -> Response:
        vectors, tokens = pool(model.stored, model.resolver, model.limits, asked.input)
        packed = asked.encoding_format == "base64"
        data = [
            {
                "object": "embedding",
                "index": at,
                "embedding": b64encode(vector.astype("<f4").data).decode() if packed else vector,
            }
            for at, vector in enumerate(vectors)
        ]
        usage = {"prompt_tokens": tokens, "total_tokens": tokens}
        return reply({"object": "list", "data": data, "model": f"{name}@{version}", "usage": usage})

    return await service.search(served, sum(map(_words_in, asked.input)), 0, answer)


def _words_in(text: str) -> int:
    """Roughly."""
    return 1 + len(text) // 6
