"""Words as points on a plane."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from nearword.errors import TooLarge
from nearword.model.projection import project
from nearword_app.schemas.lookups import FromVersion, How, ModelName
from nearword_app.service.service import service_of

router = APIRouter(tags=["lookups"])


class Point(BaseModel):
    word: str = Field(examples=["paris"])
    x: float = Field(examples=[0.42])
    y: float = Field(examples=[-0.17])


class Points(FromVersion):
    points: list[Point] = Field(description="In the order of the words.")
    explained: list[float] = Field(description="The share of the variance along x and along y.")


@router.get("/projection")
async def projection(
    request: Request,
    word: Annotated[list[str], Query(min_length=1, examples=[["france", "paris", "italy", "rome"]])],
    model: ModelName = "default",
    resolve: How = "auto",
) -> Points:
    """The first two principal components of the words' unit vectors. Repeat `word` for each."""
    service = service_of(request)
    if len(word) > service.limits.k:
        raise TooLarge("batch_too_large", f"A projection may hold up to {service.limits.k:,} words.")
    served = await service.model(model)
    places, explained = await service.slow(
        lambda: project(np.array([served.model.vector(each, resolve=resolve) for each in word]))
    )
    return Points(
        model=served.name,
        version=served.version,
        points=[Point(word=each, x=x, y=y) for each, (x, y) in zip(word, places.round(7), strict=True)],
        explained=explained.round(6).tolist(),
    )
