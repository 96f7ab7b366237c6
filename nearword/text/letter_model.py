"""How much a spelling looks like the vocabulary's words, by a model of which letter follows which."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Ids
from nearword.jit import compiled, read_only, step
from nearword.text.letters import Letters

_ORDER = 5
_WORDS = 200_000  # the commonest, which are enough to learn from
_SMOOTHING = 6.0
_ALPHABET = 40
_MIX = np.uint64(0x9E3779B97F4A7C15)


def halved(table: Ids) -> tuple[NDArray[np.uint16], Ids]:
    """Each slot's place among the different counts, which are few; and those counts."""
    is_held = np.bincount(table) > 0
    places = (np.cumsum(is_held) - 1).astype(np.uint16)[table]
    return read_only(places), read_only(np.flatnonzero(is_held).astype(np.int32))


def count_ngrams(letters: Letters, ends: NDArray[np.int64]) -> tuple[NDArray[np.uint16], Ids]:
    """A hashed table, `halved`. `letters` holds the words, each closed by a zero at one of `ends`."""
    ends = ends[:_WORDS]
    counts = np.zeros(max(1 << 16, 1 << int(ends[-1]).bit_length() + 1), np.int32)
    _count(letters, ends, counts)
    return halved(counts)


@compiled()
def _count(letters: Letters, ends: NDArray[np.int64], counts: NDArray[np.int32]) -> None:
    start = 0
    for end in ends:
        word, start = letters[start:end], end + 1
        for at in range(len(word) + 1):
            hashed = np.uint64(0)
            for order in range(min(_ORDER, at + 2)):
                hashed = _longer(hashed, word, at - order)
                counts[_slot(hashed, counts)] += 1
        counts[0] += len(word) + 1


@compiled()
def surprises(places: NDArray[np.uint16], counts: Ids, word: Letters, own: int) -> NDArray[np.float64]:
    """-log P of each letter, and of the end. `own` is 1 to leave out a word that was itself counted."""
    found = np.empty(len(word) + 1)
    for at in range(len(word) + 1):
        chance, hashed, context = 1 / _ALPHABET, np.uint64(0), np.uint64(0)
        for order in range(min(_ORDER, at + 2)):
            hashed = _longer(hashed, word, at - order)
            if order:
                context = _longer(context, word, at - order)
            chances = max(counts[places[_slot(context, places)]] - own, 0)
            seen = min(max(counts[places[_slot(hashed, places)]] - own, 0), chances)
            chance = (seen + _SMOOTHING * chance) / (chances + _SMOOTHING)
            if not seen:  # any count of a longer n-gram is a collision
                break
        found[at] = -np.log(chance)
    return found


@step
def _longer(hashed: np.uint64, word: Letters, at: int) -> np.uint64:
    """The hash with one more letter in front. Both ends of a word read as the same mark."""
    hashed = (hashed + np.uint64(word[at] if 0 <= at < len(word) else 1)) * _MIX
    return hashed ^ hashed >> np.uint64(32)


@step
def _slot(hashed: np.uint64, table: NDArray[Any]) -> np.uint64:
    return hashed & np.uint64(len(table) - 1)
