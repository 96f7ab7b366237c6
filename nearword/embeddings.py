"""Words and their vectors: what training and the importers both produce."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Counts, Doubles, Floats, Ids
from nearword.jit import compiled, read_only
from nearword.linalg import multiply_rows
from nearword.packing import PackedRows, Rows
from nearword.text.ngrams import NgramScheme

_SEARCHES = 64
_ROWS_PER_WORD, _FEWEST_ROWS = 3, 100_000


@dataclass(frozen=True)
class NgramRows:
    """Vectors of n-gram buckets. A bucket with no row is zero, but counts in a mean."""

    scheme: NgramScheme
    buckets: Ids  # ascending
    rows: Rows  # one for each of `buckets`

    def find(self, buckets: Ids) -> NDArray[np.intp]:
        """The row of each bucket, or -1."""
        return _places(read_only(self.buckets), buckets)

    def compose(self, word: str) -> Floats | None:
        """fastText's vector for an unseen word, or None if none of its n-grams has a row."""
        sums, sizes = self.sums([word])
        vector: Floats = np.divide(sums[0], max(int(sizes[0]), 1), dtype=np.float32)
        return vector if vector.any() else None

    def sums(self, words: Sequence[str]) -> tuple[Floats | Doubles, Counts]:
        """For each word, the sum of its n-grams' rows, and how many n-grams it has."""
        starts, buckets = self.scheme.hash(words)
        at = buckets.astype(np.intp) if len(self.buckets) == self.scheme.buckets else self.find(buckets)
        rows = self.rows
        sums = (
            rows.sums(starts, at) if isinstance(rows, PackedRows) else _sum_rows(read_only(rows), starts, at)
        )
        return sums, starts[1:] - starts[:-1]

    def packed(self, words: int) -> "NgramRows":
        """The longest rows, as many as a vocabulary of this size has use for, at four bits a number."""
        if isinstance(self.rows, PackedRows):
            return self
        squares = np.einsum("ij,ij->i", self.rows, self.rows)
        dropped = max(
            len(squares) - max(_ROWS_PER_WORD * words, _FEWEST_ROWS), int(np.count_nonzero(squares == 0))
        )
        kept = np.sort(np.argpartition(squares, dropped - 1)[dropped:])
        return NgramRows(self.scheme, self.buckets[kept], PackedRows.at_4_bits(self.rows, kept))


@dataclass(frozen=True)
class TrainedTables:
    """The vectors as training left them, from which it can go on."""

    inputs: Floats  # for each word, the mean of its rows
    outputs: Floats
    restore: Floats  # a published n-gram row @ restore is the trained row


@dataclass(frozen=True)
class Embeddings:
    words: Sequence[str]  # distinct, the commonest first
    counts: Counts
    vectors: Floats  # final, of any length; for fastText, n-grams are already mixed in
    ngrams: NgramRows | None = None
    trained: TrainedTables | None = None

    def transform(self, matrix: NDArray[np.float64]) -> None:
        """Replaces each published vector and n-gram row v by v @ matrix, in place."""
        for table in [self.vectors, *([self.ngrams.rows] if self.ngrams else [])]:
            assert isinstance(table, np.ndarray)
            multiply_rows(table, matrix)
        if self.trained:
            self.trained.restore[:] = np.linalg.solve(matrix, self.trained.restore)


@compiled()
def _places(ascending: Ids, wanted: Ids) -> NDArray[np.intp]:
    """All the binary searches step together, so that their cache misses overlap."""
    places, size = np.zeros(len(wanted), np.intp), len(ascending)
    for first in range(0, len(wanted), _SEARCHES):
        left, part = size, range(first, min(first + _SEARCHES, len(wanted)))
        while left > 1:
            half = left // 2
            for at in part:
                places[at] += half * (ascending[places[at] + half] <= wanted[at])
            left -= half
        for at in part:
            if not size or ascending[places[at]] != wanted[at]:
                places[at] = -1
    return places


@compiled()
def _sum_rows(rows: Floats, starts: NDArray[np.int64], at: NDArray[np.intp]) -> NDArray[np.float64]:
    """For each group, the sum of rows[at[starts[group]:starts[group + 1]]]. A row of -1 is left out."""
    sums = np.zeros((len(starts) - 1, rows.shape[1]))
    for group in range(len(sums)):
        for row in at[starts[group] : starts[group + 1]]:
            if row >= 0:
                for column in range(rows.shape[1]):
                    sums[group, column] += rows[row, column]
    return sums
