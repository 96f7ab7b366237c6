"""Counts which words stand next to and near each other."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nearword.corpus.encoding.interner import BREAK
from nearword.embeddings import Ids
from nearword.jit import compiled
from nearword.model.parts import Adjacent, Nearby, PairCounts

_MOST_PAIRS = 600_000
_REACH = 10  # words, which is most of a product's title

T = TypeVar("T", bound=PairCounts)


def count_adjacent(tokens: Ids, words: int) -> Any:
    """A sparse matrix of how often each word is followed by each other."""
    return sparse.csr_array(_count(tokens, words, 0, 1, False), (words, words))


def adjacent_table(counts: Any) -> Adjacent:
    return _table(Adjacent, counts, counts.sum(axis=1) + counts.sum(axis=0), 1)


def nearby_table(tokens: Ids, families: Ids) -> Nearby:
    size, tokens = len(families), np.append(families, np.int32(BREAK))[tokens]
    counts = sparse.csr_array(_count(tokens, size, _REACH, _REACH, True), (size, size))
    return _table(Nearby, counts, counts.sum(axis=1) + counts.sum(axis=0), 2)


def _table(kind: type[T], counts: Any, uses: NDArray[np.int64], orders: int) -> T:
    """Keeps the commonest pairs. `orders` is 2 if a pair is counted whichever word comes first."""
    shares = uses * np.sqrt(orders / (2 * max(1, uses.sum())))
    at_least = np.cumsum(np.bincount(counts.data.clip(max=1000), minlength=1002)[::-1])[::-1]
    least = max(1, int(np.argmax(at_least <= _MOST_PAIRS)))
    kept = counts.copy()
    kept.data[kept.data < least] = 0
    kept.eliminate_zeros()
    kept.sort_indices()
    return kind(
        kept.indptr.astype(np.int32),
        kept.indices.astype(np.int32),
        kept.data.clip(max=65535).astype(np.uint16),
        shares.astype(np.float32),
        np.array([least]),
    )


@compiled()
def _count(tokens: Ids, words: int, before: int, after: int, commoner_only: bool) -> tuple[Ids, Ids, Ids]:
    """A CSR matrix. Going word by word keeps the counts in one small array."""
    sizes = np.zeros(words + 2, np.int64)
    for word in tokens:
        sizes[word + 2] += word != BREAK
    firsts = np.cumsum(sizes)
    places = np.empty(firsts[-1], np.int32)
    for at, word in enumerate(tokens):
        if word != BREAK:
            places[firsts[word + 1]] = at
            firsts[word + 1] += 1
    seconds, counts = np.empty((2, len(tokens) * after + 1), np.int32)
    starts, seen, size = np.zeros(words + 1, np.int32), np.zeros(words, np.int32), 0
    for word in range(words):
        for at in places[firsts[word] : firsts[word + 1]]:
            for step, reach in ((1, after), (-1, before)):
                for near in range(at + step, at + step * (reach + 1), step):
                    if near < 0 or near >= len(tokens) or tokens[near] == BREAK:
                        break
                    other = tokens[near]
                    counted = other < word or not commoner_only
                    seconds[size] = other
                    size += counted & (seen[other] == 0)
                    seen[other] += counted
        for at in range(starts[word], size):
            counts[at], seen[seconds[at]] = seen[seconds[at]], 0
        starts[word + 1] = size
    return counts[:size], seconds[:size], starts
