"""What lookups take and give, as the OpenAPI document shows it."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from nearword.choices import Match, Resolve

ModelName = Annotated[str, Query(description="`NAME` for the live version, or `NAME@VERSION`.")]
How = Annotated[
    Resolve,
    Query(description="For an unseen word, `auto` tries spelling and n-grams, and `subword` n-grams only."),
]
K = Annotated[int, Query(ge=1, description="How many results.")]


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


class SimilarItem(Found):
    results: list[Scored]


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


class VectorBatch(Batch):
    normalize: bool = True
