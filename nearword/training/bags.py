"""Each word as a bag of input rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Counts, Floats, Ids
from nearword.jit import compiled
from nearword.row_ops import add_row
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
    members = np.insert(members + np.int32(count), starts[:-1], np.arange(count))
    sizes = np.diff(starts) + 1

    fingerprints = np.zeros(count + len(buckets), np.uint64)
    marks = np.random.default_rng(0).integers(0, 2**64, count, np.uint64)
    np.add.at(fingerprints, members, np.repeat(marks, sizes))
    starts, rows, row_sizes, standing = _merged(members, sizes, fingerprints)
    weights = row_sizes[rows] / (1 if summed else np.repeat(sizes, np.diff(starts)))
    gains = sizes if summed else np.ones(count)
    bags = Bags(starts, rows, weights.astype(np.float32), gains.astype(np.float32))
    return InputLayout(bags, row_sizes, sizes, standing[: len(words)], buckets, standing[count:])


@compiled()
def _merged(members: Ids, sizes: Counts, fingerprints: NDArray[np.uint64]) -> tuple[Counts, Ids, Counts, Ids]:
    """The bags' starts and rows, each row's size, and the row that stands for each member.

    Members with one fingerprint first appear in one bag. Numbering rows in that order also keeps a common
    word's rows close in memory.
    """
    starts, rows = np.zeros(len(sizes) + 1, np.int64), np.empty_like(members)
    standing, leaders = np.full((2, len(fingerprints)), -1, np.int32)
    row_sizes, count, size, begin = np.zeros(len(fingerprints), np.int64), 0, 0, 0
    for bag in range(len(sizes)):
        first_new = count
        for member in members[begin : begin + sizes[bag]]:
            if standing[member] < 0:
                row = first_new
                while row < count and fingerprints[leaders[row]] != fingerprints[member]:
                    row += 1
                if row == count:
                    leaders[row], count = member, count + 1
                standing[member] = row
                row_sizes[row] += 1
            rows[size] = standing[member]
            size += leaders[standing[member]] == member
        begin, starts[bag + 1] = begin + sizes[bag], size
    return starts, rows[:size], row_sizes[:count], standing


def _renumbered(hashed: Ids) -> tuple[Ids, Ids]:
    """As `np.unique` with its inverse, but without a sort."""
    numbers = np.zeros(hashed.max(initial=0) + 1, np.int32)
    numbers[hashed] = 1
    used = np.flatnonzero(numbers).astype(np.int32)
    numbers[used] = np.arange(len(used))
    return used, numbers[hashed]


@compiled()
def mean_vectors(bags: Bags, table: Floats, count: int) -> Floats:
    """The mean of the rows of each of the first `count` bags."""
    vectors = np.zeros((count, table.shape[1]), np.float32)
    for word in range(count):
        for at in range(bags.starts[word], bags.starts[word + 1]):
            add_row(vectors[word], bags.weights[at] / bags.gains[word], table[bags.rows[at]])
    return vectors
