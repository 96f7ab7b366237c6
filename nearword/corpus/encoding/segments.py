"""Numbers the words of a text, and tokenises each distinct piece of it only once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nearword.corpus.encoding.interner import BREAK, Interner, Scanned, with_room
from nearword.jit import compiled

_SEGMENT_STRINGS = 2_000_000
_SEGMENT_BYTES = 64 << 20

Ids = NDArray[np.int32]


class Segment:
    """A stretch of the corpus, encoded with ids of its own."""

    def __init__(self, spaced: Callable[[str], str]) -> None:
        """`spaced` is a tokeniser's."""
        self._spaced = spaced
        self.pieces, self.words = Interner(), Interner()
        self.counts = np.zeros(0, np.int64)
        self.piece_starts = np.zeros(1, np.int32)  # into piece_words
        self.piece_words = np.zeros(0, np.int32)

    @property
    def full(self) -> bool:
        strings = max(self.pieces.count, self.words.count)
        return strings > _SEGMENT_STRINGS or self.pieces.text_bytes > _SEGMENT_BYTES

    def encode(self, block: Scanned) -> Ids:
        known = self.pieces.count
        pieces = self.pieces.ids(block)
        count, used = self.pieces.count, self.piece_starts[known]
        new_pieces = self.pieces.lines(np.arange(known, count)).decode()
        tokens = self.words.ids(self._spaced(new_pieces).encode())
        ends = np.flatnonzero(tokens == BREAK)
        self.piece_starts = with_room(self.piece_starts, count + 1)
        self.piece_starts[known + 1 : count + 1] = used + ends - np.arange(len(ends))
        self.piece_words = with_room(self.piece_words, self.piece_starts[count])
        self.piece_words[used : self.piece_starts[count]] = tokens[tokens != BREAK]
        self.counts = with_room(self.counts, self.words.count)
        return _expand(pieces, self.piece_starts, self.piece_words, self.counts)


@compiled()
def _expand(pieces: Ids, starts: Ids, words: Ids, counts: NDArray[np.int64]) -> Ids:
    """Replaces each piece by its words, and counts them."""
    size = 0
    for piece in pieces:
        size += 1 if piece == BREAK else starts[piece + 1] - starts[piece]
    ids, size = np.empty(size, np.int32), 0
    for piece in pieces:
        if piece == BREAK:
            ids[size] = BREAK
            size += 1
            continue
        for at in range(starts[piece], starts[piece + 1]):
            ids[size] = words[at]
            counts[words[at]] += 1
            size += 1
    return ids
