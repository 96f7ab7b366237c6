"""Counts which words stand next to and near each other."""

from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from nearword.arrays import Counts, Ids
from nearword.corpus.encoding.interner import BREAK
from nearword.intrinsics import prefetch
from nearword.jit import compiled
from nearword.model.parts import Adjacent, Nearby, PairCounts

_MOST_PAIRS = 600_000
_AHEAD = 8  # places
_REACH = 10  # words, which is most of a product's title

T = TypeVar("T", bound=PairCounts)


def count_adjacent(tokens: Ids, words: int) -> Any:
    """A sparse matrix of how often each word is followed by each other."""
    return _counted(tokens, words, 0, 1, False)


def adjacent_table(counts: Any) -> Adjacent:
    return _table(Adjacent, counts, 1)


def nearby_table(tokens: Ids, families: Ids) -> Nearby:
    tokens = np.append(families, np.int32(BREAK))[tokens]
    return _table(Nearby, _counted(tokens, len(families), _REACH, _REACH, True), 2)


def _table(kind: type[T], counts: Any, orders: int) -> T:
    """Keeps the commonest pairs. `orders` is 2 if a pair is counted whichever word comes first."""
    uses, with_count = _totals(counts.indptr, counts.indices, counts.data)
    least = max(1, int(np.argmax(np.cumsum(with_count[::-1])[::-1] <= _MOST_PAIRS)))
    places = np.flatnonzero(counts.data >= least)
    kept = sparse.csr_array(
        (counts.data[places], counts.indices[places], places.searchsorted(counts.indptr)), counts.shape
    )
    kept.sort_indices()
    return kind(
        kept.indptr.astype(np.int32),
        kept.indices.astype(np.int32),
        kept.data.clip(max=65535).astype(np.uint16),
        (uses * np.sqrt(orders / (2 * max(1, uses.sum())))).astype(np.float32),
        np.array([least]),
    )


@compiled()
def _totals(starts: Ids, seconds: Ids, counts: Ids) -> tuple[Counts, Counts]:
    """How many pairs each word is in, and how many different pairs have each count up to 1,000."""
    uses, with_count = np.zeros(len(starts) - 1, np.int64), np.zeros(1002, np.int64)
    for word in range(len(uses)):
        for at in range(starts[word], starts[word + 1]):
            uses[word] += counts[at]
            uses[seconds[at]] += counts[at]
            with_count[min(counts[at], 1000)] += 1
    return uses, with_count


def _counted(tokens: Ids, words: int, before: int, after: int, commoner_only: bool) -> Any:
    # Pages that are never written cost nothing.
    places, room = np.empty(len(tokens), np.int32), np.empty((2, len(tokens) * after + 1), np.int32)
    starts = _count(tokens, _group(tokens, words, places), places, before, after, commoner_only, *room)
    # Assigned afterwards, since the constructor would copy a small part of a large array.
    matrix = sparse.csr_array((words, words), dtype=np.int32)
    matrix.indptr, (matrix.indices, matrix.data) = starts, room[:, : starts[-1]]
    return matrix


@compiled()
def _group(tokens: Ids, words: int, places: Ids) -> Counts:
    """Fills `places` word by word, and returns where each word's begin."""
    sizes = np.zeros(words + 2, np.int64)
    for word in tokens:
        sizes[word + 2] += word != BREAK
    firsts = np.cumsum(sizes)
    for at, word in enumerate(tokens):
        if word != BREAK:
            places[firsts[word + 1]] = at
            firsts[word + 1] += 1
    return firsts[:-1]


@compiled()
def _count(
    tokens: Ids,
    firsts: Counts,
    places: Ids,
    before: int,
    after: int,
    commoner_only: bool,
    seconds: Ids,
    counts: Ids,
) -> Ids:
    """Fills a CSR matrix, and returns its rows' starts. Going word by word keeps the counts in the cache."""
    starts, seen = np.zeros((2, len(firsts)), np.int32)
    others, size = np.empty(before + after + 1, np.uint32), 0
    for word in range(len(firsts) - 1):
        bound = word if commoner_only else len(firsts)
        for turn in range(firsts[word], firsts[word + 1]):
            coming = places[min(turn + _AHEAD, firsts[-1] - 1)]
            prefetch(tokens, coming - before)
            prefetch(tokens, coming + after)
            at, found = places[turn], 0
            for step, reach in ((1, min(after, len(tokens) - 1 - at)), (-1, min(before, at))):
                for distance in range(1, reach + 1):
                    other = tokens[np.uint64(at + step * distance)]
                    if other == BREAK:
                        break
                    others[np.uint64(found)] = other
                    found += other < bound
            for index in range(found):
                seconds[np.uint64(size)] = others[index]
                size += seen[others[index]] == 0
                seen[others[index]] += 1
        for at in range(starts[word], size):
            counts[at], seen[seconds[at]] = seen[seconds[at]], 0
        starts[word + 1] = size
    return starts
