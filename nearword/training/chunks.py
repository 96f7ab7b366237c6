"""Deals the encoded corpus out in chunks, in a new order each epoch."""

import os
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Ids
from nearword.corpus.encoding.interner import BREAK
from nearword.training.options import ResolvedOptions

_SPAN_TOKENS = 1024
_MOST_SPANS = 1 << 20
_BREAK = np.int32(BREAK).tobytes()


class Chunks:
    """The corpus is cut into spans, and a chunk is a random set of them.

    Mixing matters because corpora are often sorted, by topic or by date.
    """

    def __init__(self, path: Path, words: int, options: ResolvedOptions) -> None:
        self._path, self._size = path, path.stat().st_size // 4
        self._boundaries = options.boundaries
        start, stop = [words] * options.window, [words + 1] * options.window
        self._padding = np.array([*stop, BREAK, *start], np.int32)
        self._span = max(_SPAN_TOKENS, self._size // _MOST_SPANS)

    def deal(self, chunk_tokens: int, random: np.random.Generator) -> list[NDArray[np.int64]]:
        """One epoch's chunks, each as the starts of its spans."""
        # A new offset each epoch, so that no pair of neighbours is always parted.
        starts = np.arange(-random.integers(self._span), self._size, self._span)
        chunks = -(-self._size // max(chunk_tokens, self._span))
        return np.array_split(random.permutation(starts), chunks)

    def read(self, starts: NDArray[np.int64]) -> Ids:
        """A chunk's tokens, with a BREAK wherever windows stop."""
        with self._path.open("rb", buffering=0) as file:
            span_at = partial(_bytes if self._boundaries == "isolate" else self._span_at, file.fileno())
            spans = [span_at(max(start, 0), start + self._span) for start in starts.tolist()]
        return np.frombuffer(bytearray(_BREAK).join([*spans, b""]), np.int32)

    def _span_at(self, file: int, start: int, end: int) -> bytes:
        span = _tokens(file, start, end)
        if self._boundaries == "concatenate":
            return span[span != BREAK].tobytes()
        breaks = span == BREAK
        sizes = np.where(breaks, len(self._padding), 1)
        padded = np.repeat(span, sizes)
        padded[np.repeat(breaks, sizes)] = np.tile(self._padding, np.count_nonzero(breaks))
        reach = len(self._padding) // 2
        opens = start == 0 or _tokens(file, start - 1, start)[0] == BREAK
        closes = end < self._size and _tokens(file, end, end + 1)[0] == BREAK
        return np.concatenate(
            [self._padding[-reach:][: opens * reach], padded, self._padding[: closes * reach]]
        ).tobytes()


def _bytes(file: int, start: int, end: int) -> bytes:
    return os.pread(file, 4 * (end - start), 4 * start)


def _tokens(file: int, start: int, end: int) -> Ids:
    return np.frombuffer(_bytes(file, start, end), np.int32)
