"""What NumPy and torch spell differently, so that whole-array code is written once for both."""

from typing import Any, Protocol

from numpy.typing import NDArray

Array = Any  # of NumPy or of torch


class Arrays(Protocol):
    xp: Any  # the library itself, for the functions that both have
    device: str

    def upload(self, array: NDArray[Any]) -> Array:
        """The array on the device, which may be the array itself."""

    def download(self, array: Array, into: NDArray[Any]) -> None: ...

    def seed(self, seed: int) -> None: ...

    def integers(self, bound: int, count: int) -> Array:
        """Drawn evenly from 0 to `bound` - 1."""

    def owners(self, sizes: Array) -> Array:
        """Each index i, sizes[i] times."""

    def spread(self, target: Array, to: Array, source: Array, of: Array, weights: Array) -> None:
        """target[to[i]] += weights[i] * source[of[i]], for each i."""
