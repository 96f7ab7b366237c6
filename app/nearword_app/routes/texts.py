"""Vectors of whole texts, in the shape of OpenAI's API."""

from base64 import b64encode
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, field_validator

from nearword.errors import InvalidInput
from nearword_app.http.replies import reply
from nearword_app.service.service import service_of, words_in

router = APIRouter(tags=["search"])


class EmbeddingsRequest(BaseModel):
    input: list[str] = Field(min_length=1, examples=[["the student drives a car"]])
    model: str = Field(description="`NAME@VERSION` or, knowingly, `NAME@live`.", examples=["default@live"])
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = Field(None, description="If given, it must be the version's `text_dim`.")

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
    known: float = Field(description="The share of the text's words that the model knows.")
    embedding: list[float] | str = Field(description="At unit length. In base64, little-endian float32.")


class EmbeddingsReply(BaseModel):
    object: Literal["list"]
    data: list[Embedding]
    model: str = Field(description="The version that answered.", examples=["default@1"])
    usage: dict[str, int]


class ListedModel(BaseModel):
    id: str = Field(examples=["default@1"])
    object: Literal["model"] = "model"
    created: int
    owned_by: Literal["nearword"] = "nearword"


class ListedModels(BaseModel):
    object: Literal["list"] = "list"
    data: list[ListedModel]


@router.get("/v1/models")
def list_versions(request: Request) -> ListedModels:
    """What `/v1/embeddings` takes as its `model`."""
    listed = [
        ListedModel(id=f"{model['name']}@{number}", created=int(version["created_at"]))
        for model in service_of(request).registry.versions.describe()
        for version in model["versions"]
        for number in ["live"] * version["live"] + [version["version"]]
    ]
    return ListedModels(data=listed)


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
    if asked.dimensions not in (None, dim := model.stored.text_dim):
        raise InvalidInput("invalid_request", f"`dimensions` must be {dim} for this model, or left out.")

    def answer() -> Response:
        vectors, known, tokens = model.tables.embedder.embed(asked.input)
        packed = asked.encoding_format == "base64"
        data = [
            {
                "object": "embedding",
                "index": at,
                "known": round(share, 4),
                "embedding": b64encode(vector.astype("<f4").data).decode() if packed else vector,
            }
            for at, (vector, share) in enumerate(zip(vectors, known.tolist(), strict=True))
        ]
        usage = {"prompt_tokens": tokens, "total_tokens": tokens}
        return reply({"object": "list", "data": data, "model": f"{name}@{version}", "usage": usage})

    return await service.search(served, sum(map(words_in, asked.input)), 0, answer)
