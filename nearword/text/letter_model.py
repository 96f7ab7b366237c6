"""How much a spelling looks like the vocabulary's words, by a model of which letter follows which."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.jit import compiled
from nearword.text.letters import Letters

_ORDER = 5
_WORDS = 200_000  # the commonest, which are enough to learn from
_SMOOTHING = 6.0
_ALPHABET = 40
_MIX = np.uint64(0x9E3779B97F4A7C15)


def count_ngrams(letters: Letters, ends: NDArray[np.int64]) -> NDArray[np.int32]:
    """A hashed table of counts. `letters` holds the words, each closed by a zero at one of `ends`."""
    ends = ends[:_WORDS]
    counts = np.zeros(max(1 << 16, 1 << int(ends[-1]).bit_length() + 1), np.int32)
    _count(letters, ends, counts)
    return counts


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
def surprises(counts: NDArray[np.int32], word: Letters, own: int) -> NDArray[np.float64]:
    """-log P of each letter, and of the end. `own` is 1 to leave out a word that was itself counted."""
    found = np.empty(len(word) + 1)
    for at in range(len(word) + 1):
        chance, hashed, context = 1 / _ALPHABET, np.uint64(0), np.uint64(0)
        for order in range(min(_ORDER, at + 2)):
            hashed = _longer(hashed, word, at - order)
            if order:
                context = _longer(context, word, at - order)
            chances = max(counts[_slot(context, counts)] - own, 0)
            seen = min(max(counts[_slot(hashed, counts)] - own, 0), chances)
            chance = (seen + _SMOOTHING * chance) / (chances + _SMOOTHING)
            if not seen:  # any count of a longer n-gram is a collision
                break
        found[at] = -np.log(chance)
    return found


@njit
def _longer(hashed: np.uint64, word: Letters, at: int) -> np.uint64:
    """The hash with one more letter in front. Both ends of a word read as the same mark."""
    hashed = (hashed + np.uint64(word[at] if 0 <= at < len(word) else 1)) * _MIX
    return hashed ^ hashed >> np.uint64(32)


@njit
def _slot(hashed: np.uint64, counts: NDArray[np.int32]) -> np.uint64:
    return hashed & np.uint64(len(counts) - 1)
