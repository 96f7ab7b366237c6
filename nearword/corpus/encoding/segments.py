"""Numbers the words of a text, and tokenises each distinct piece of it only once."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Ids
from nearword.corpus.encoding.interner import BREAK, Interner, Scanned, scan, with_room
from nearword.jit import compiled

_SEGMENT_STRINGS = 4_000_000  # pieces and their tokens
_SEGMENT_BYTES = 64 << 20


class Pieces(NamedTuple):
    """A block as the runs of characters between its white space, such as `Car,`."""

    block: Scanned
    ids: Ids  # in its segment
    tokens: Scanned  # a line for each piece that is new to the segment
    ends_segment: bool


def in_pieces(blocks: Iterable[Scanned], spaced: Callable[[bytes], bytes]) -> Iterator[Pieces]:
    """`spaced` is a tokeniser's `spaced_lines`."""
    table, strings = Interner(), 0
    for block in blocks:
        known, ids = table.count, table.ids(block)
        tokens = scan(spaced(table.lines_from(known)))
        strings += len(tokens.begins)
        is_full = strings > _SEGMENT_STRINGS or table.text_bytes > _SEGMENT_BYTES
        yield Pieces(block, ids, tokens, is_full)
        if is_full:
            table, strings = Interner(), 0


class Segment:
    """A stretch of the corpus, encoded with ids of its own."""

    def __init__(self) -> None:
        self.words, self.counts = Interner(), np.zeros(0, np.int64)
        self._pieces = 0
        self._starts = np.zeros(1, np.int32)  # of each piece, in `_piece_words`
        self._piece_words = np.zeros(0, np.int32)

    def encode(self, pieces: Pieces) -> Ids:
        tokens = self.words.ids(pieces.tokens)
        ends, known = np.flatnonzero(tokens == BREAK), self._pieces
        count, used = known + len(ends), self._starts[known]
        self._pieces, self._starts = count, with_room(self._starts, count + 1)
        self._starts[known + 1 : count + 1] = used + ends - np.arange(len(ends))
        self._piece_words = with_room(self._piece_words, self._starts[count] + 1)
        self._piece_words[used : self._starts[count]] = tokens[tokens != BREAK]
        self.counts = with_room(self.counts, self.words.count + 1)
        return _expand(pieces.ids, self._starts, self._piece_words, self.counts)


@compiled()
def _expand(pieces: Ids, starts: Ids, words: Ids, counts: NDArray[np.int64]) -> Ids:
    """Replaces each piece by its words, and counts them."""
    # In passes without branches, the cache misses overlap.
    firsts, sizes = np.empty((2, len(pieces)), np.int32)
    for at, piece in enumerate(pieces):
        firsts[at] = starts[max(piece, 0)]
        sizes[at] = 1 if piece == BREAK else starts[piece + 1] - firsts[at]
    ids, size = np.empty(sizes.sum() + 1, np.int32), 0
    for at, piece in enumerate(pieces):
        ids[size] = BREAK if piece == BREAK else words[firsts[at]]
        for more in range(1, sizes[at]):
            ids[size + more] = words[firsts[at] + more]
        size += sizes[at]
    for word in ids[:size]:
        counts[max(word, 0)] += word != BREAK
    return ids[:size]
