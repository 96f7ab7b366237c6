"""Rows at four bits a number. A sum of a word's n-gram rows barely shows the difference."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats
from nearword.intrinsics import prefetch
from nearword.jit import REORDERED_SUMS, compiled, read_only
from nearword.row_ops import dot

_STEP = 0.335  # of a row's root mean square; the best for 16 even levels of a normal distribution


@dataclass(frozen=True)
class PackedRows:
    codes: NDArray[np.uint8]  # two numbers in a byte
    steps: Floats  # between each row's levels
    width: int

    @classmethod
    def of(cls, rows: Floats, ids: NDArray[np.intp]) -> "PackedRows":
        return cls(*_packed(rows, ids), rows.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.steps), self.width

    def __getitem__(self, at: Any) -> Floats:
        """Takes a slice or an array of rows."""
        ids = np.arange(*at.indices(len(self.steps))) if isinstance(at, slice) else at
        return _unpacked(read_only(self.codes), read_only(self.steps), ids, self.width)


@compiled(fastmath=REORDERED_SUMS)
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
def _unpacked(codes: NDArray[np.uint8], steps: Floats, ids: NDArray[np.intp], width: int) -> Floats:
    for id in ids:
        prefetch(codes, id * codes.shape[1])
        prefetch(steps, id)
    rows = np.empty((len(ids), width), np.float32)
    for at, id in enumerate(ids):
        step, middle = steps[id], np.float32(7.5)
        for pair in range(width // 2):
            rows[at, 2 * pair] = (np.float32(codes[id, pair] & 15) - middle) * step
            rows[at, 2 * pair + 1] = (np.float32(codes[id, pair] >> 4) - middle) * step
        if width % 2:
            rows[at, -1] = (np.float32(codes[id, -1] & 15) - middle) * step
    return rows
