"""Arrays in NumPy, whose matrix products run in BLAS."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.jit import compiled
from nearword.row_ops import add_row
from nearword.training.arrays import Array


class NumpyArrays:
    xp: Any = np
    device = "cpu"

    def upload(self, array: NDArray[Any]) -> Array:
        return array

    def download(self, array: Array, into: NDArray[Any]) -> None:
        """`upload` made no copy."""

    def seed(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def integers(self, bound: int, count: int) -> Array:
        return self._random.integers(bound, size=count)

    def owners(self, sizes: Array) -> Array:
        return np.repeat(np.arange(len(sizes)), sizes)

    def spread(self, target: Array, to: Array, source: Array, of: Array, weights: Array) -> None:
        _spread(target, to.astype(np.intp), source, of.astype(np.intp), weights.astype(np.float32))


@compiled()
def _spread(target: Array, to: Array, source: Array, of: Array, weights: Array) -> None:
    for at in range(len(to)):
        add_row(target[to[at]], weights[at], source[of[at]])
