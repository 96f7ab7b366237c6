"""Each word as a bag of input rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nearword.embeddings import Counts, Floats, Ids
from nearword.jit import compiled
from nearword.text.ngrams import NgramScheme


class Bags(NamedTuple):
    """A word's input vector is the weighted sum of rows[starts[word]:starts[word + 1]].

    Every row of a bag takes the undivided gradient of that vector, as in word2vec and fastText, so the
    vector itself moves by `gains[word]` times the gradient: 1 for a mean, more for a sum.
    """

    starts: Counts
    rows: Ids
    weights: Floats
    gains: Floats


@dataclass(frozen=True)
class InputLayout:
    bags: Bags
    row_sizes: Counts  # how many rows each row stands for
    bag_sizes: Counts  # before rows were merged
    word_rows: Ids  # the row that stands for each word's own row
    buckets: Ids  # those that some word uses, ascending
    bucket_rows: Ids  # the row that stands for each of them


def lay_out(words: Sequence[str], scheme: NgramScheme | None, summed: bool, markers: int) -> InputLayout:
    """Bags for the words, then for `markers` more tokens that have a row and no n-grams.

    Rows that occur in just the same words always get the same updates, so one row with a larger weight
    stands for all of them. That changes no result and halves the table of a natural vocabulary.
    """
    count = len(words) + markers
    starts, hashed = (
        scheme.hash(words) if scheme else (np.zeros(len(words) + 1, np.int64), np.zeros(0, np.int32))
    )
    starts = np.pad(starts, (0, markers), "edge")
    buckets, members = _renumbered(hashed)
    members = np.insert((members + count).astype(np.int32), starts[:-1], np.arange(count))
    sizes = np.diff(starts) + 1
    owners = np.repeat(np.arange(count, dtype=np.int32), sizes)

    marks = np.random.default_rng(0).integers(0, 2**64, count, np.uint64)
    fingerprints = np.zeros(count + len(buckets), np.uint64)
    np.add.at(fingerprints, members, marks[owners])
    _, leaders, groups, group_sizes = np.unique(
        fingerprints, return_index=True, return_inverse=True, return_counts=True
    )
    leads = leaders[groups[members]] == members
    rows, owners = groups[members[leads]], owners[leads]
    weights = group_sizes[rows] / (1 if summed else sizes[owners])

    # Numbering rows as the bags first use them keeps a common word's rows close in memory.
    numbers = np.argsort(np.argsort(np.unique(rows, return_index=True)[1])).astype(np.int32)
    bags = Bags(
        starts=np.searchsorted(owners, np.arange(count + 1)),
        rows=numbers[rows],
        weights=weights.astype(np.float32),
        gains=(sizes if summed else np.ones(count)).astype(np.float32),
    )
    standing = numbers[groups]
    return InputLayout(
        bags, group_sizes[np.argsort(numbers)], sizes, standing[: len(words)], buckets, standing[count:]
    )


def _renumbered(hashed: Ids) -> tuple[Ids, Ids]:
    """As `np.unique` with its inverse, but without a sort."""
    numbers = np.zeros(hashed.max(initial=0) + 1, np.int32)
    numbers[hashed] = 1
    used = np.flatnonzero(numbers).astype(np.int32)
    numbers[used] = np.arange(len(used))
    return used, numbers[hashed]


@compiled(fastmath=True)
def mean_vectors(bags: Bags, table: Floats, count: int) -> Floats:
    """The mean of the rows of each of the first `count` bags."""
    vectors = np.zeros((count, table.shape[1]), np.float32)
    for word in range(count):
        for at in range(bags.starts[word], bags.starts[word + 1]):
            row, weight = table[bags.rows[at]], bags.weights[at] / bags.gains[word]
            for column in range(len(row)):
                vectors[word, column] += weight * row[column]
    return vectors
