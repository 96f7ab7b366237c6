"""Tables at fewer bits a number than floats take.

A sum of a word's n-gram rows barely shows four bits, and sixteen are as good as floats for a unit vector.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.arrays import Floats, Ids, Longs, Places
from nearword.intrinsics import prefetch
from nearword.jit import compiled, read_only
from nearword.linalg import lengths_of, row_blocks
from nearword.row_ops import dot

_AHEAD = 16  # rows
_FEW_VECTORS = 8  # for more, unpacking a table pays
_STEP = 0.335  # of a row's root mean square; the best for 16 even levels of a normal distribution


@dataclass(frozen=True)
class PackedRows:
    """Indexed by rows, it gives floats."""

    codes: NDArray[Any]  # an int16 is one number, and a uint8 is two
    steps: Floats  # between each row's levels
    width: int

    @classmethod
    def at_4_bits(cls, rows: Floats, ids: NDArray[np.intp]) -> "PackedRows":
        return cls(*_packed(rows, ids), rows.shape[1])

    @classmethod
    def at_16_bits(cls, units: Floats) -> "PackedRows":
        """The rows keep their unit length."""
        codes, steps = np.empty(units.shape, np.int16), np.empty(len(units), np.float32)
        for part in row_blocks(len(units)):
            rounded = codes[part] = np.rint(units[part] * np.float32(32767))
            steps[part] = 1 / np.maximum(lengths_of(rounded), 1)
        return cls(read_only(codes), read_only(steps), units.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.steps), self.width

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, at: Any) -> Floats:
        """At four bits, it takes only a slice or an array."""
        if self.codes.dtype.kind == "i":
            return self.codes[at] * self.steps[at, None]
        ids = np.arange(*at.indices(len(self.steps))) if isinstance(at, slice) else at
        return self.sums(np.arange(len(ids) + 1), ids)

    def sums(self, starts: Longs, ids: Places) -> Floats:
        """At four bits: for each group, the sum of ids[starts[group]:starts[group + 1]]. -1 is left out."""
        return _sums(read_only(self.codes), read_only(self.steps), self.width, starts, ids)


Rows = Floats | PackedRows
_NO_STEPS = read_only(np.zeros(0, np.float32))


def first_rows(table: Rows, count: int) -> Rows:
    """A view, which unpacks nothing."""
    if isinstance(table, PackedRows):
        return PackedRows(table.codes[:count], table.steps[:count], table.width)
    return table[:count]


def codes_and_steps(table: Rows) -> tuple[NDArray[Any], Floats]:
    """For `row_product`. Four bits will not do."""
    return (table.codes, table.steps) if isinstance(table, PackedRows) else (table, _NO_STEPS)


def steps_of(table: Rows, rows: NDArray[Any]) -> Floats:
    """What these rows' codes are multiplied by."""
    return table.steps[rows] if isinstance(table, PackedRows) else np.ones(rows.shape, np.float32)


def products(table: Rows, part: slice, vectors: Floats) -> Floats:
    """vectors @ table[part].T"""
    if not isinstance(table, PackedRows) or not 0 < len(vectors) <= _FEW_VECTORS:
        return vectors @ table[part].T
    rows = np.arange(part.start, part.stop, dtype=np.int32)
    return np.array([row_products(table.codes, table.steps, rows, read_only(vector)) for vector in vectors])


@njit(inline="always")
def row_product(codes: NDArray[Any], steps: Floats, row: int, vector: Floats) -> float:
    return dot(codes[row], vector) * (steps[row] if len(steps) else np.float32(1))


@compiled()
def row_products(codes: NDArray[Any], steps: Floats, rows: Ids, vector: Floats) -> Floats:
    found = np.empty(len(rows), np.float32)
    for at, row in enumerate(rows):
        found[at] = row_product(codes, steps, row, vector)
    return found


@compiled()
def _packed(rows: Floats, ids: NDArray[np.intp]) -> tuple[NDArray[np.uint8], Floats]:
    width = rows.shape[1]
    codes, steps = np.empty((len(ids), (width + 1) // 2), np.uint8), np.empty(len(ids), np.float32)
    levels = np.zeros(2 * codes.shape[1], np.uint8)
    for at, id in enumerate(ids):
        row = rows[id]
        steps[at] = _STEP * np.sqrt(dot(row, row) / width)
        scale = np.float32(1) / max(steps[at], np.float32(1e-30))
        for column in range(width):
            levels[column] = min(max(row[column] * scale + np.float32(8), np.float32(0)), np.float32(15))
        for pair in range(codes.shape[1]):
            codes[at, pair] = levels[2 * pair] | levels[2 * pair + 1] << 4
    return codes, steps


@compiled()
def _sums(codes: NDArray[np.uint8], steps: Floats, width: int, starts: Longs, ids: Places) -> Floats:
    sums = np.empty((len(starts) - 1, width), np.float32)
    evens, odds = np.empty(codes.shape[1], np.float32), np.empty(codes.shape[1], np.float32)
    for group in range(len(sums)):
        evens[:], odds[:] = 0, 0
        for at in range(starts[group], starts[group + 1]):
            coming = ids[min(at + _AHEAD, len(ids) - 1)]
            prefetch(codes, coming * codes.shape[1])
            prefetch(steps, coming)
            if ids[at] >= 0:
                step, pairs = steps[ids[at]], codes[ids[at]]
                for pair in range(len(pairs)):
                    evens[pair] += (np.float32(pairs[pair] & 15) - np.float32(7.5)) * step
                    odds[pair] += (np.float32(pairs[pair] >> 4) - np.float32(7.5)) * step
        for column in range(width):
            sums[group, column] = odds[column // 2] if column % 2 else evens[column // 2]
    return sums
