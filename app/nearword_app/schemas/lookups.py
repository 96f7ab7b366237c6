"""What lookups take and give, as the OpenAPI document shows it."""

from typing import Annotated, Any, TypeVar

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from nearword.choices import Match, Resolve, Source

ModelName = Annotated[str, Query(description="`NAME` for the live version, or `NAME@VERSION`.")]
How = Annotated[
    Resolve,
    Query(description="For an unseen word, `auto` tries spelling and n-grams, and `subword` n-grams only."),
]
K = Annotated[int, Query(ge=1, description="How many results.")]
Raw = Annotated[
    bool | None, Query(description="Rank every word by plain cosine. The default for imports and items.")
]
MinCount = Annotated[int, Query(ge=0, lt=2**63, description="The fewest uses of a result in the corpus.")]
MinScore = Annotated[float, Query(ge=-2, le=1, description="The least score of a result.")]


def word_like(example: str) -> Any:
    return Query(min_length=1, examples=[example])


class FromVersion(BaseModel):
    model: str = Field(examples=["default"])
    version: int = Field(examples=[1])


class Scored(BaseModel):
    word: str = Field(examples=["truck"])
    score: float = Field(examples=[0.81])


class Found(BaseModel):
    word: str = Field(examples=["car"])
    match: Match
    resolved: str | None = Field(description="The vocabulary word that it stands for.", examples=["car"])
    confidence: float | None = Field(description="That `resolved` is the word meant.", examples=[1])


class Neighbour(Scored):
    source: Source


class SimilarItem(Found):
    results: list[Neighbour] = Field(description="Other words, one for each family of forms, the best first.")
    forms: list[Neighbour] = Field(description="The word's own forms, by cosine.")


class VectorItem(Found):
    vector: list[float] = Field(examples=[[0.12, -0.03, 0.4]])


class FailedItem(BaseModel):
    word: str
    error: dict[str, str] = Field(description="`code` and `detail`, as in a problem document.")


class Similar(SimilarItem, FromVersion): ...


class Vector(VectorItem, FromVersion): ...


class SimilarItems(FromVersion):
    items: list[SimilarItem | FailedItem]


class VectorItems(FromVersion):
    items: list[VectorItem | FailedItem]


class Analogy(FromVersion):
    results: list[Scored]


class Similarity(FromVersion):
    score: float = Field(examples=[0.81])


class Batch(BaseModel):
    """The other fields may also be given in the query."""

    model_config = ConfigDict(extra="forbid")

    words: list[str] = Field(examples=[["car", "student"]])
    model: str = "default"
    resolve: Resolve = "auto"


class SimilarBatch(Batch):
    k: int = Field(10, ge=1)
    raw: bool | None = None
    min_count: int = Field(0, ge=0, lt=2**63)
    min_score: float = Field(-2, ge=-2, le=1)


class VectorBatch(Batch):
    normalize: bool = True


B = TypeVar("B", bound=BaseModel)


def with_query(batch: B, **query: Any) -> B:
    """The body's fields, and the query's for those that it leaves out."""
    return batch.model_copy(
        update={name: value for name, value in query.items() if name not in batch.model_fields_set}
    )
