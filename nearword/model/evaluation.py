"""Scores a model on word similarity, analogies and misspellings."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nearword.errors import InvalidInput, NotFound
from nearword.model.index import exact_search
from nearword.model.queries import Model
from nearword.model.resolve import Resolve, Resolved

Kind = Literal["similarity", "analogy", "typos"]
Rows = Sequence[Sequence[Any]]
Score = dict[str, Any]

ANALOGY_WORDS = 30_000  # questions and answers are limited to the commonest words, as is customary


def score(model: Model, kind: Kind, rows: Rows, resolve: Resolve = "auto") -> Score:
    """`score` is over the `used` rows alone, or None if there are too few; `coverage` is their share."""
    value, used = _SCORERS[kind](model, rows, resolve)
    return {
        "kind": kind,
        "score": None if value is None else round(value, 4),
        "used": used,
        "total": len(rows),
        "coverage": round(used / len(rows), 4),
    }


def spearman(first: Sequence[float], second: Sequence[float]) -> float | None:
    if len(set(first)) < 2 or len(set(second)) < 2:
        return None
    return float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def _ranks(values: Sequence[float]) -> NDArray[np.float64]:
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: NDArray[np.float64] = (np.cumsum(sizes) - (sizes - 1) / 2)[groups]
    return ranks


def _find(model: Model, word: str, resolve: Resolve) -> Resolved | None:
    try:
        return model.resolve(word, resolve)
    except (NotFound, InvalidInput):
        return None


def _known_id(model: Model, word: str) -> int:
    found = _find(model, word, "exact")
    return -1 if found is None or found.id is None else found.id


def _similarity(model: Model, rows: Rows, resolve: Resolve) -> tuple[float | None, int]:
    """Spearman's correlation between the ratings and the cosines."""
    ratings, cosines = [], []
    for a, b, rating in rows:
        first, second = _find(model, a, resolve), _find(model, b, resolve)
        if first and second:
            ratings.append(rating)
            cosines.append(float(first.unit @ second.unit))
    return spearman(ratings, cosines), len(ratings)


def _analogy(model: Model, rows: Rows, resolve: Resolve) -> tuple[float | None, int]:
    """The share of questions whose nearest word to b - a + c, other than those three, is d."""
    units = model.stored.units[:ANALOGY_WORDS]
    ids = {word: _known_id(model, word) for word in {word for row in rows for word in row}}
    questions = np.array([[ids[word] for word in row] for row in rows])
    questions = questions[((questions >= 0) & (questions < len(units))).all(axis=1)]
    if not len(questions):
        return None, 0
    right = 0
    for part in np.array_split(questions, -(-len(questions) // 4096)):
        a, b, c, d = part.T
        nearest = exact_search(units, units[b] - units[a] + units[c], 4)[0]
        allowed = (nearest[:, :, None] != part[:, None, :3]).all(axis=2)
        right += int(np.count_nonzero(nearest[np.arange(len(part)), allowed.argmax(axis=1)] == d))
    return right / len(questions), len(questions)


def _typos(model: Model, rows: Rows, resolve: Resolve) -> tuple[float | None, int]:
    """The share of unseen misspellings of known words whose first neighbour is the intended word."""
    right = used = 0
    for typo, intended in rows:
        meant = _known_id(model, intended)
        if meant >= 0 and _known_id(model, typo) < 0:
            used += 1
            found = _find(model, typo, resolve)
            right += bool(found and model.neighbours([found], 1)[0][0].word == model.stored.words[meant])
    return (right / used if used else None), used


_SCORERS: dict[Kind, Callable[[Model, Rows, Resolve], tuple[float | None, int]]] = {
    "similarity": _similarity,
    "analogy": _analogy,
    "typos": _typos,
}
