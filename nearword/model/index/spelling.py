"""Finds the words within a few edits of a spelling.

Each word has a 64-bit signature of the letters in it. One edit changes at most two bits, so a scan of
the signatures of words of about the right length leaves few whose distance must be computed.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.arrays import Ids
from nearword.intrinsics import bit_count, trailing_zeros
from nearword.jit import compiled, read_only, step
from nearword.text.letter_model import count_ngrams
from nearword.text.letters import Letters, Spellings, has_digit

LONGEST = 63  # letters; a word's positions are the bits of one integer
_MOST = 24  # candidates
_COMMON = 100_000  # only these words are looked for beyond two edits
_BLOCK = 64  # signatures that are compared at once
_ONE = np.uint64(1)


class SpellingIndex(NamedTuple):
    """Rows are sorted by length, then by id. Words with digits have length 0, and so are never found."""

    ids: Ids
    signatures: NDArray[np.uint64]
    letters: Letters  # of the rows, end to end
    starts: NDArray[np.int64]  # for each length, its first row and its first letter
    ngram_places: NDArray[np.uint16]  # with the next, what `count_ngrams` gives
    ngram_counts: Ids

    @classmethod
    def of(cls, words: Sequence[str]) -> "SpellingIndex":
        letters, ends = Spellings.of(words)
        lengths = np.diff(ends, prepend=-1) - 1
        correctable = ~np.fromiter(map(has_digit, words), bool) & (lengths <= LONGEST)
        lengths = np.where(correctable, lengths, 0).astype(np.uint8)
        ids = np.argsort(lengths, kind="stable").astype(np.int32)
        rows = np.bincount(lengths, minlength=LONGEST + 1)
        starts = np.zeros((LONGEST + 2, 2), np.int64)
        starts[1:] = np.cumsum([rows, rows * np.arange(LONGEST + 1)], axis=1).T
        signatures, packed = np.empty(len(ids), np.uint64), np.empty(starts[-1, 1], np.uint16)
        _pack(letters, ends[ids], lengths[ids], signatures, packed)
        arrays: list[NDArray[Any]] = [ids, signatures, packed, starts, *count_ngrams(letters, ends)]
        return cls(*map(read_only, arrays))


ID, EDITS, START, LENGTH = range(4)


@compiled()
def near(index: SpellingIndex, typed: Letters, reach: int, below: int) -> NDArray[np.int64]:
    """Rows of ID, EDITS, START and LENGTH for the nearest, commonest words with an id under `below`.

    Words more than one edit further than the nearest are left out.
    """
    places = np.zeros(256, np.uint64)
    for at in range(len(typed)):
        places[typed[at] & 255] |= _ONE << np.uint64(at)
    signature = _signature(typed)
    found, count = np.empty((_MOST + 1, 4), np.int64), 0
    for turn in range(2 * reach + 1):
        gap = (turn + 1) // 2
        length = len(typed) + (gap if turn % 2 else -gap)
        if gap > reach or not 1 <= length <= LONGEST:
            continue
        first, last = index.starts[length, 0], index.starts[length + 1, 0]
        for block in range(first, last, _BLOCK):
            allowed = _allowed(index.ids[block], reach)
            if index.ids[block] >= below or gap > allowed:
                break
            close = _close(index.signatures[block : min(block + _BLOCK, last)], signature, 2 * allowed - gap)
            while close:
                row, close = block + trailing_zeros(close), close & (close - _ONE)
                start = index.starts[length, 1] + (row - first) * length
                edits = _edits(places, len(typed), index.letters, start, length)
                if index.ids[row] < below and edits <= _allowed(index.ids[row], reach):
                    count = _insert(found, count, (np.int64(index.ids[row]), edits, start, length))
                    reach = min(reach, edits + 1, found[count - 1, EDITS] if count == _MOST else reach)
    while count and found[count - 1, EDITS] > reach:
        count -= 1
    return found[:count]


@compiled()
def _pack(
    letters: Letters,
    ends: NDArray[np.int64],
    lengths: NDArray[np.uint8],
    signatures: NDArray[np.uint64],
    packed: Letters,
) -> None:
    at = 0
    for row in range(len(ends)):
        word = letters[ends[row] - lengths[row] : ends[row]]
        signatures[row] = _signature(word)
        for letter in word:
            packed[at] = letter
            at += 1


@njit(inline="always")
def _allowed(word: int, reach: int) -> int:
    """How many edits away this word may be."""
    return reach if word < _COMMON else min(reach, 2)


@njit(inline="always")
def _close(signatures: NDArray[np.uint64], signature: np.uint64, most: int) -> np.uint64:
    """A bit for each one that differs in at most so many bits. With no branch, the loop is vectorised."""
    close = np.uint64(0)
    for at in range(len(signatures)):
        close |= np.uint64(bit_count(signatures[at] ^ signature) <= most) << np.uint64(at)
    return close


@step
def _signature(word: Letters) -> np.uint64:
    """For each of 32 classes of letter, a bit if the word has one, and another if it has two."""
    signature = np.uint64(0)
    for letter in word:
        bit = _ONE << np.uint64(letter & 31)
        signature |= bit | (signature & bit) << np.uint64(32)
    return signature


@step
def _edits(places: NDArray[np.uint64], typed: int, letters: Letters, start: int, length: int) -> int:
    """Edit distance with swaps, a column of the table at a time (Hyyrö 2003).

    `places` knows letters by their low byte, so across scripts this is a lower bound.
    """
    up, down, level, before = ~np.uint64(0), np.uint64(0), np.uint64(0), np.uint64(0)
    for at in range(start, start + length):
        same = places[letters[at] & 255]
        level = ((~level & same) << _ONE) & before | (((same & up) + up) ^ up) | same | down
        rises, falls = (down | ~(level | up)) << _ONE | _ONE, (level & up) << _ONE
        up, down, before = falls | ~(level | rises), rises & level, same
    used = (_ONE << np.uint64(typed)) - _ONE
    return length + bit_count(up & used) - bit_count(down & used)


@step
def _insert(found: NDArray[np.int64], count: int, entry: tuple[Any, ...]) -> int:
    at = count
    while at and (found[at - 1, EDITS], found[at - 1, ID]) > (entry[EDITS], entry[ID]):
        for column in range(4):
            found[at, column] = found[at - 1, column]
        at -= 1
    for column in range(4):
        found[at, column] = entry[column]
    return min(count + 1, _MOST)
