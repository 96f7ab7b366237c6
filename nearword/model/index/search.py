"""Nearest neighbours by cosine: FAISS proposes candidates, and exact scores rank them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.arrays import Floats
from nearword.jit import compiled
from nearword.linalg import row_blocks
from nearword.packing import Rows, codes_and_steps, products, row_product

TUNED_K = 11  # ten neighbours and the word itself
_BATCH = 256
_FEW_WORDS = 5000  # scoring each is quicker than waking BLAS's threads
_SCORES_AT_ONCE, _ROWS_AT_ONCE = 1 << 20, 1 << 14

Neighbours = tuple[NDArray[np.int64], Floats]


@dataclass(frozen=True)
class Tuning:
    factory: str  # FAISS's name for the index
    candidates: int  # for TUNED_K results
    probes: int  # clusters searched; 0 if there are none
    recall_at_10: float


EXACT = Tuning("Flat", TUNED_K, 0, 1.0)


class Index:
    def __init__(self, vectors: Rows, codes: Any, tuning: Tuning) -> None:
        """`vectors` have unit length. `codes` is the FAISS index, or None for exact search."""
        self.vectors, self.codes, self.tuning = vectors, codes, tuning
        self.table = codes_and_steps(vectors)
        if tuning.probes:
            codes.nprobe = tuning.probes

    def search(self, queries: Floats, k: int) -> Neighbours:
        """Ids and exact cosines of up to k neighbours for each unit-length query, the nearest first."""
        k = min(k, len(self.vectors))
        ids, scores = np.empty((len(queries), k), np.int64), np.empty((len(queries), k), np.float32)
        for at in range(0, len(queries), _BATCH):
            # `rank` gives every score, so that none depends on which queries were asked together.
            part, found = queries[at : at + _BATCH], (ids[at : at + _BATCH], scores[at : at + _BATCH])
            candidates = self._candidates(part, k)
            if candidates is None or not rank(*self.table, part, candidates, *found):
                rank(*self.table, part, exact_search(self.vectors, part, k)[0], *found)
        return ids, scores

    def _candidates(self, queries: Floats, k: int) -> NDArray[np.int64] | None:
        wanted = max(self.tuning.candidates, self.tuning.candidates * k // TUNED_K)
        if self.codes is not None and wanted <= len(self.vectors) // 4:
            return self.codes.search(padded(queries, self.codes.d), wanted)[1]
        if len(self.vectors) <= _FEW_WORDS:
            return np.tile(np.arange(len(self.vectors)), (len(queries), 1))
        return None


def exact_search(vectors: Rows, queries: Floats, k: int) -> Neighbours:
    """In NumPy, since the BLAS inside FAISS's wheels falls back to SSE on recent processors."""
    ids, scores = no_neighbours(len(queries), k)
    step = max(_BATCH, min(_ROWS_AT_ONCE, _SCORES_AT_ONCE // max(1, len(queries))))
    for part in row_blocks(len(vectors), step):
        _keep_best(products(vectors, part, queries), part.start, ids, scores)
    return ids, scores


def best_of(all_scores: Floats, k: int) -> Neighbours:
    """The places and values of up to k of the highest scores, the highest first."""
    ids, scores = no_neighbours(1, min(k, len(all_scores)))
    _keep_best(all_scores[None], 0, ids, scores)
    return ids[0], scores[0]


def no_neighbours(queries: int, k: int) -> Neighbours:
    return np.full((queries, k), -1), np.full((queries, k), -np.inf, np.float32)


def padded(vectors: Floats, width: int) -> Floats:
    return np.pad(vectors, ((0, 0), (0, width - vectors.shape[1]))) if vectors.shape[1] < width else vectors


@compiled()
def rank(
    codes: NDArray[Any],
    steps: Floats,
    queries: Floats,
    candidates: NDArray[np.int64],
    ids: NDArray[np.int64],
    scores: Floats,
) -> bool:
    """Fills `ids` and `scores` with each query's best candidates. False if some query has too few."""
    k = ids.shape[1]
    ids[:], scores[:] = -1, -np.inf
    for query in range(len(queries)):
        for word in candidates[query]:
            if word < 0:
                break
            score = row_product(codes, steps, word, queries[query])
            if score > scores[query, k - 1] and word not in ids[query]:  # two clusters may offer it
                insert(ids[query], scores[query], word, score)
        if scores[query, k - 1] == -np.inf:
            return False
    return True


@compiled()
def _keep_best(table: Floats, first_id: int, ids: NDArray[np.int64], scores: Floats) -> None:
    for query, row in enumerate(table):
        least = scores[query, -1]
        for at in range(len(row)):
            if row[at] > least:
                insert(ids[query], scores[query], first_id + at, row[at])
                least = scores[query, -1]


@njit(inline="always")
def insert(ids: NDArray[np.int64], scores: Floats, word: int, score: float) -> None:
    """Into a list that is sorted from the best down, in place of its last."""
    at = len(ids) - 1
    while at and scores[at - 1] < score:
        ids[at], scores[at] = ids[at - 1], scores[at - 1]
        at -= 1
    ids[at], scores[at] = word, score
