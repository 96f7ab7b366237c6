"""Nearest neighbours by cosine: FAISS proposes candidates, and exact scores rank them."""

import math
from dataclasses import dataclass
from typing import Any

import faiss
import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.embeddings import Floats

RECALL = 0.99
_TUNING_RECALL = 0.995  # leaves room for the luck of the sample
_PROBED_SHARE = 0.997  # of true neighbours, whose cluster is searched
_FEWEST_PROBES = 16
_K = 10
_QUERIES = 500
_EXACT_UP_TO = 400_000  # numbers in the table
_UNCLUSTERED_UP_TO = 300_000  # words
_BATCH = 256

Neighbours = tuple[NDArray[np.int64], Floats]


@dataclass(frozen=True)
class Tuning:
    factory: str  # FAISS's name for the index
    candidates: int  # for ten neighbours and the word itself
    probes: int  # clusters searched; 0 if there are none
    recall_at_10: float


class Index:
    def __init__(self, vectors: Floats, codes: Any, tuning: Tuning) -> None:
        """`vectors` have unit length. `codes` is the FAISS index, or None for exact search."""
        self.vectors, self.codes, self.tuning = vectors, codes, tuning
        if tuning.probes:
            codes.nprobe = tuning.probes

    def search(self, queries: Floats, k: int) -> Neighbours:
        """Ids and exact cosines of up to k neighbours for each unit-length query, the nearest first."""
        k = min(k, len(self.vectors))
        wanted = max(self.tuning.candidates, self.tuning.candidates * k // (_K + 1))
        if self.codes is None or wanted > len(self.vectors) // 4:
            return exact_search(self.vectors, queries, k)
        ids, scores = np.empty((len(queries), k), np.int64), np.empty((len(queries), k), np.float32)
        for at in range(0, len(queries), _BATCH):
            part = slice(at, at + _BATCH)
            candidates = self.codes.search(_padded(queries[part]), wanted)[1]
            if not _rank(self.vectors, queries[part], candidates, ids[part], scores[part]):
                ids[part], scores[part] = exact_search(self.vectors, queries[part], k)
        return ids, scores


def exact_search(vectors: Floats, queries: Floats, k: int) -> Neighbours:
    scores, ids = faiss.knn(queries, vectors, k, faiss.METRIC_INNER_PRODUCT)
    return ids, scores


def build_index(vectors: Floats) -> Index:
    """The cheapest search found whose recall@10, on words that it was not tuned on, reaches RECALL."""
    exact = Index(vectors, None, Tuning("Flat", _K + 1, 0, 1.0))
    if vectors.size <= _EXACT_UP_TO or len(vectors) < 4 * _QUERIES:
        return exact
    random = np.random.default_rng(0)
    factory, codes = _encode(vectors, random)
    # Half of the queries are common words, as users' queries are; the rest are any words.
    common = random.choice(max(_QUERIES, len(vectors) // 10), _QUERIES, replace=False)
    queries = vectors[random.permutation(np.append(common, random.choice(len(vectors), _QUERIES)))]
    nearest, scores = exact_search(vectors, queries, _K + 1)
    tenth_best, tuning, held_out = scores[:, -1:] - 1e-6, slice(_QUERIES), slice(_QUERIES, None)
    clusters = getattr(codes, "nlist", 0)
    probes = _probes_needed(codes, vectors, queries[tuning], nearest[tuning]) if clusters else 0

    candidates, proposed = 24, nearest[:, :0]
    while candidates <= len(vectors) // 20:
        index = Index(vectors, codes, Tuning(factory, candidates, probes, 0))
        if candidates > proposed.shape[1]:  # one long list stands in for several searches
            proposed = codes.search(_padded(queries[tuning]), 8 * candidates)[1]
        _rank(vectors, queries[tuning], proposed[:, :candidates].copy(), nearest[tuning], scores[tuning])
        if np.mean(scores[tuning, 1:] >= tenth_best[tuning]) >= _TUNING_RECALL:
            recall = np.mean(index.search(queries[held_out], _K + 1)[1][:, 1:] >= tenth_best[held_out])
            if recall >= RECALL:
                return Index(vectors, codes, Tuning(factory, candidates, probes, round(float(recall), 4)))
            probes = min(clusters, probes * 3 // 2)
        candidates = candidates * 3 // 2
    return exact


def _probes_needed(codes: Any, vectors: Floats, queries: Floats, nearest: NDArray[np.int64]) -> int:
    """How many of a query's nearest clusters hold nearly all its neighbours."""
    order = codes.quantizer.search(_padded(queries), codes.nlist)[1]
    homes = codes.quantizer.assign(_padded(vectors[nearest[:, 1:].ravel()]), 1).reshape(len(queries), _K)
    depths = np.take_along_axis(np.argsort(order), homes, axis=1)[queries.any(axis=1)]
    return max(_FEWEST_PROBES, int(np.quantile(depths, _PROBED_SHARE)) + 1 if len(depths) else 0)


def _encode(vectors: Floats, random: np.random.Generator) -> tuple[str, Any]:
    """Four bits for each two numbers, which FAISS scans with SIMD table look-ups."""
    words, pairs = len(vectors), -(-vectors.shape[1] // 2)
    clusters = int(math.sqrt(words)) if words > _UNCLUSTERED_UP_TO else 0
    factory = f"IVF{clusters},PQ{pairs}x4fsr" if clusters else f"PQ{pairs}x4fs"
    codes = faiss.index_factory(2 * pairs, factory, faiss.METRIC_L2)
    sample = random.choice(words, min(words, max(4096, 40 * clusters)), replace=False)
    codes.train(_padded(vectors[np.sort(sample)]))
    for at in range(0, words, 1 << 16):
        codes.add(_padded(vectors[at : at + (1 << 16)]))
    return factory, codes


def _padded(vectors: Floats) -> Floats:
    return np.pad(vectors, ((0, 0), (0, 1))) if vectors.shape[1] % 2 else vectors


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _rank(
    vectors: Floats, queries: Floats, candidates: NDArray[np.int64], ids: NDArray[np.int64], scores: Floats
) -> bool:
    """Fills `ids` and `scores` with each query's best candidates. False if some query has too few."""
    k = ids.shape[1]
    scores[:] = -np.inf
    for query in range(len(queries)):
        for word in candidates[query]:
            if word < 0:
                break
            score = np.float32(0)
            for column in range(vectors.shape[1]):
                score += vectors[word, column] * queries[query, column]
            at = k - 1
            if score > scores[query, at]:
                while at and scores[query, at - 1] < score:
                    ids[query, at], scores[query, at] = ids[query, at - 1], scores[query, at - 1]
                    at -= 1
                ids[query, at], scores[query, at] = word, score
        if scores[query, k - 1] == -np.inf:
            return False
    return True
