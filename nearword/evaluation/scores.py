"""Scores a model on word similarity, analogies, misspellings, corrected queries or judged searches."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nearword.choices import Resolve
from nearword.errors import InvalidInput, NotFound
from nearword.evaluation.search import score_search
from nearword.lookups import Model
from nearword.model.index.search import exact_search
from nearword.progress import never_cancelled
from nearword.search.resolve import Resolved
from nearword.search.similar import Filters

Kind = Literal["similarity", "analogy", "typos", "corrections", "search"]
Rows = Sequence[Sequence[Any]]
Score = dict[str, Any]

ANALOGY_WORDS = 30_000  # questions and answers are limited to the commonest words, as is customary


def score(
    model: Model,
    kind: Kind,
    rows: Rows,
    resolve: Resolve = "auto",
    documents: Mapping[str, str] | None = None,
    cancelled: Callable[[], bool] = never_cancelled,
) -> Score:
    """Scores the rows, or queries, that the model can answer.

    `used` counts them, and `coverage` is their share. `score` is None if there are too few.
    """
    if documents is not None:
        found, total = score_search(model, rows, documents, cancelled), len({row[0] for row in rows})
    else:
        used, total = answerable(model, kind, rows, resolve), len(rows)
        value = _SCORERS[kind](model, used, resolve) if used else None
        found = {"score": None if value is None else round(value, 4), "used": len(used)}
    return {"kind": kind, **found, "total": total, "coverage": round(found["used"] / total, 4)}


def answerable(model: Model, kind: Kind, rows: Rows, resolve: Resolve = "auto") -> Rows:
    """Pairs with two vectors, analogies of four common words, or unseen misspellings of known words."""
    if kind == "corrections":
        return [row for row in rows if len(row[0]) <= model.limits.query_characters]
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
    return {
        word: known.id if known and known.id is not None and known.id < model.stored.held else -1
        for word, known in found.items()
    }


def _similarity(model: Model, rows: Rows, resolve: Resolve) -> float | None:
    """Spearman's correlation between the ratings and the cosines."""
    return spearman([row[2] for row in rows], [model.similarity(a, b, resolve=resolve) for a, b, _ in rows])


def _analogy(model: Model, rows: Rows, resolve: Resolve) -> float:
    """The share of questions whose nearest word to b - a + c, other than those three, is d."""
    units, ids, right = model.stored.index.vectors[:ANALOGY_WORDS], _known_ids(model, rows), 0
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
            right += [word for word, _, _ in model.neighbours([found], Filters(1))[0].results] == [
                model.resolve(intended).resolved
            ]
    return right / len(rows)


def _corrections(model: Model, rows: Rows, resolve: Resolve) -> float:
    """The share of queries that come out as they were meant."""
    return sum(
        stems(model, model.expand(typed, 0).corrected) == stems(model, meant) for typed, meant in rows
    ) / len(rows)


def stems(model: Model, text: str) -> list[str]:
    """Texts with the same stems find the same documents."""
    words = [part for token in model.stored.tokenizer.split(text) for part in token.split("-")]
    return model.stored.languages.stemmed(words)


_SCORERS: dict[Kind, Callable[[Model, Rows, Resolve], float | None]] = {
    "similarity": _similarity,
    "analogy": _analogy,
    "typos": _typos,
    "corrections": _corrections,
}
