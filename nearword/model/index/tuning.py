"""Builds an index, and raises its effort until it finds enough of the true neighbours."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats
from nearword.model.index.codes import assign_clusters, encode
from nearword.model.index.search import EXACT, TUNED_K, Index, Tuning, exact_search, padded, rank

RECALL = 0.99
_TUNING_RECALL = 0.995  # leaves room for the luck of the sample
_PROBED_SHARE = 0.997  # of true neighbours, whose cluster is searched
_FEWEST_PROBES = 16
_QUERIES = 500
_EXACT_UP_TO = 400_000  # numbers in the table


def build_index(vectors: Floats) -> Index:
    """The cheapest search found whose recall@10, on words that it was not tuned on, reaches RECALL."""
    exact = Index(vectors, None, EXACT)
    if vectors.size <= _EXACT_UP_TO or len(vectors) < 4 * _QUERIES:
        return exact
    random = np.random.default_rng(0)
    factory, codes = encode(vectors, random)
    # Half of the queries are common words, as users' queries are; the rest are any words.
    common = random.choice(max(_QUERIES, len(vectors) // 40), _QUERIES, replace=False)
    queries = vectors[random.permutation(np.append(common, random.choice(len(vectors), _QUERIES)))]
    nearest, scores = exact_search(vectors, queries, TUNED_K)
    tenth_best, tuning, held_out = scores[:, -1:] - 1e-6, slice(_QUERIES), slice(_QUERIES, None)
    clusters = getattr(codes, "nlist", 0)
    probes = _probes_needed(codes, vectors, queries[tuning], nearest[tuning]) if clusters else 0

    candidates, proposed = 24, nearest[:, :0]
    while candidates <= len(vectors) // 20:
        index = Index(vectors, codes, Tuning(factory, candidates, probes, 0))
        if candidates > proposed.shape[1]:  # one long list stands in for several searches
            proposed = codes.search(padded(queries[tuning], codes.d), 8 * candidates)[1]
        rank(*index.table, queries[tuning], proposed[:, :candidates].copy(), nearest[tuning], scores[tuning])
        if np.mean(scores[tuning, 1:] >= tenth_best[tuning]) >= _TUNING_RECALL:
            recall = np.mean(index.search(queries[held_out], TUNED_K)[1][:, 1:] >= tenth_best[held_out])
            if recall >= RECALL:
                return Index(vectors, codes, Tuning(factory, candidates, probes, round(float(recall), 4)))
            probes = min(clusters, probes * 3 // 2)
        candidates = candidates * 3 // 2
    return exact


def _probes_needed(codes: Any, vectors: Floats, queries: Floats, nearest: NDArray[np.int64]) -> int:
    """How many of a query's nearest clusters hold nearly all its neighbours."""
    centres = codes.quantizer.reconstruct_n()
    places = np.argsort(np.argsort(-padded(queries, codes.d) @ centres.T))
    held_in = assign_clusters(vectors[nearest[:, 1:].ravel()], centres).reshape(len(queries), -1)
    depths = np.take_along_axis(places, held_in, axis=1)[queries.any(axis=1)].reshape(-1, 2).min(axis=1)
    return max(_FEWEST_PROBES, int(np.quantile(depths, _PROBED_SHARE)) + 1 if len(depths) else 0)
