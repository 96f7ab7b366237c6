"""A job as callers see it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from nearword.db.jobs import State


class HeldBack(BaseModel):
    reasons: list[str]
    promote_with: str = Field(examples=['PUT /models/default/live {"version": 2}'])


class JobError(BaseModel):
    code: str
    detail: str


class JobView(BaseModel):
    id: str
    kind: Literal["train", "import"]
    state: State
    model: str
    version: int | None
    promoted: bool | None
    held_back: HeldBack | None = Field(description="Why the version is not live.")
    waiting_for: str | None = Field(description="What is missing, if no live worker can take the job.")
    attempt: int = Field(description="How many times it has been started.")
    phase: str | None = Field(examples=["training"])
    progress: float = Field(description="Of the whole job, from 0 to 1.")
    words_per_second: int | None
    losses: list[float] = Field(description="The mean loss of each finished epoch.")
    options: dict[str, Any] = Field(description="As asked for, and once the corpus is read, as used.")
    files: dict[str, list[str]] = Field(description="The names and `uri`s that were sent, by part.")
    asked: dict[str, Any] = Field(description="The request's options, for sending it again.")
    corpus: dict[str, Any] | None = Field(
        description="`documents`, `tokens`, `vocabulary`, `fields`, `skipped` and `sample`."
    )
    error: JobError | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
