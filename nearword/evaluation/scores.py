"""Scores a model on word similarity, analogies and misspellings."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nearword.choices import Resolve
from nearword.errors import InvalidInput, NotFound
from nearword.lookups import Model
from nearword.model.index.search import exact_search
from nearword.search.resolve import Resolved

Kind = Literal["similarity", "analogy", "typos"]
Rows = Sequence[Sequence[Any]]
Score = dict[str, Any]

ANALOGY_WORDS = 30_000  # questions and answers are limited to the commonest words, as is customary


def score(model: Model, kind: Kind, rows: Rows, resolve: Resolve = "auto") -> Score:
    """`score` is over the `used` rows alone, or None if there are too few; `coverage` is their share."""
    used = answerable(model, kind, rows, resolve)
    value = _SCORERS[kind](model, used, resolve) if used else None
    return {
        "kind": kind,
        "score": None if value is None else round(value, 4),
        "used": len(used),
        "total": len(rows),
        "coverage": round(len(used) / len(rows), 4),
    }


def answerable(model: Model, kind: Kind, rows: Rows, resolve: Resolve = "auto") -> Rows:
    """Pairs with two vectors, analogies of four common words, or unseen misspellings of known words."""
    if kind == "similarity":
        return [row for row in rows if all(_find(model, word, resolve) for word in row[:2])]
    ids = _known_ids(model, rows)
    if kind == "analogy":
        return [row for row in rows if all(0 <= ids[word] < ANALOGY_WORDS for word in row)]
    return [row for row in rows if ids[row[0]] < 0 <= ids[row[1]]]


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


def _known_ids(model: Model, rows: Rows) -> dict[str, int]:
    """Each word's id, or -1."""
    found = {word: _find(model, word, "exact") for word in {word for row in rows for word in row}}
    return {word: -1 if known is None or known.id is None else known.id for word, known in found.items()}


def _similarity(model: Model, rows: Rows, resolve: Resolve) -> float | None:
    """Spearman's correlation between the ratings and the cosines."""
    return spearman([row[2] for row in rows], [model.similarity(a, b, resolve=resolve) for a, b, _ in rows])


def _analogy(model: Model, rows: Rows, resolve: Resolve) -> float:
    """The share of questions whose nearest word to b - a + c, other than those three, is d."""
    units, ids, right = model.stored.units[:ANALOGY_WORDS], _known_ids(model, rows), 0
    for at in range(0, len(rows), 4096):
        questions = np.array([[ids[word] for word in row] for row in rows[at : at + 4096]])
        a, b, c, d = questions.T
        nearest = exact_search(units, units[b] - units[a] + units[c], 4)[0]
        allowed = (nearest[:, :, None] != questions[:, None, :3]).all(axis=2)
        right += int(np.count_nonzero(nearest[np.arange(len(d)), allowed.argmax(axis=1)] == d))
    return right / len(rows)


def _typos(model: Model, rows: Rows, resolve: Resolve) -> float:
    """The share of misspellings whose first neighbour is the intended word."""
    right = 0
    for typo, intended in rows:
        if found := _find(model, typo, resolve):
            right += model.neighbours([found], 1)[0][0].word == model.resolve(intended).resolved
    return right / len(rows)


_SCORERS: dict[Kind, Callable[[Model, Rows, Resolve], float | None]] = {
    "similarity": _similarity,
    "analogy": _analogy,
    "typos": _typos,
}
