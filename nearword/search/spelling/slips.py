"""Describes how a typed spelling differs from a word, in terms that hold for any alphabet."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.jit import step
from nearword.text.letters import COLUMN, ROW, SOUNDS, VOWEL, Letters

Traits = NDArray[np.int32]

# Each step in lining two spellings up: how many letters it takes from each, typed and meant, and its cost.
_KINDS = {
    "left out one of a pair": (0, 1, 0.4),
    "left out a vowel": (0, 1, 0.8),
    "left out a consonant": (0, 1, 0.9),
    "doubled a letter": (1, 0, 0.5),
    "added a next key": (1, 0, 0.9),
    "added a vowel": (1, 0, 0.9),
    "added a consonant": (1, 0, 1.1),
    "swapped two letters": (2, 2, 0.6),
    "wrote a like sound": (1, 1, 0.7),
    "wrote another vowel": (1, 1, 0.8),
    "wrote a next key": (1, 1, 1.0),
    "wrote another letter": (1, 1, 1.3),
    "wrote the right letter": (1, 1, 0.0),
}
_TYPED, _MEANT, _COSTS = map(np.array, zip(*_KINDS.values(), strict=True))
_IMPOSSIBLE, _LEFT_OUT, _DOUBLED, _ADDED, _SWAPPED, _WROTE, _RIGHT = -1, 0, 3, 4, 7, 8, 12
_DRIFT = 3  # the lengths differ by no more
_SHAPES = (
    "first letter differs",
    "last letter differs",
    "only the ending differs",
    "adds an ending",
    "lacks an ending",
    "adds a beginning",
    "same letters",
    "same consonants",
)
NAMES = (*_KINDS, *_SHAPES)
_FIRST_SHAPE = len(_KINDS)


@njit
def describe(typed: Letters, word: Letters, traits: Traits, found: NDArray[np.float64]) -> None:
    """Adds to `found` a number for each of NAMES."""
    _count_slips(typed, word, traits, found)
    shortest, head, tail, letters = min(len(typed), len(word)), 0, 0, 0.0
    while head < shortest and typed[head] == word[head]:
        head += 1
    while tail < shortest and typed[-1 - tail] == word[-1 - tail]:
        tail += 1
    for letter in typed:  # sums of cubes are equal for anagrams, and seldom otherwise
        letters += float(letter) ** 3
    for letter in word:
        letters -= float(letter) ** 3
    shapes = (
        head == 0,
        tail == 0,
        tail == 0 and head >= max(3, shortest - 2) and letters != 0,
        head == len(word) < len(typed) and typed[head] != word[-1],
        head == len(typed) < len(word),
        tail == len(word) < len(typed) and head == 0,
        letters == 0,
        _consonants(typed, traits) == _consonants(word, traits),
    )
    for at in range(len(shapes)):
        found[_FIRST_SHAPE + at] = shapes[at]


@step
def _consonants(word: Letters, traits: Traits) -> int:
    """A hash of their sounds, in which a doubled one counts once."""
    hashed = before = 0
    for letter in word:
        sounds = _trait(traits, letter, SOUNDS)
        sound = 0 if _trait(traits, letter, VOWEL) else -(sounds & -sounds) if sounds else int(letter)
        if sound and sound != before:
            hashed = hashed * 1_000_003 + sound
        before = sound
    return hashed


@njit
def _count_slips(typed: Letters, word: Letters, traits: Traits, found: NDArray[np.float64]) -> None:
    """Counts the kinds along the cheapest way from the word to what was typed."""
    costs = np.full((len(typed) + 1, len(word) + 1), np.inf)
    kinds = np.empty((len(typed) + 1, len(word) + 1), np.int64)
    costs[0, 0] = 0
    for i in range(len(typed) + 1):
        for j in range(max(0, i - _DRIFT), min(len(word), i + _DRIFT) + 1):
            swapped = i > 1 and j > 1 and typed[i - 1] == word[j - 2] and typed[i - 2] == word[j - 1]
            for kind in (
                _written(typed[i - 1], word[j - 1], traits) if i and j else _IMPOSSIBLE,
                _left_out(word, j - 1, traits) if j else _IMPOSSIBLE,
                _added(typed, i - 1, traits) if i else _IMPOSSIBLE,
                _SWAPPED if swapped else _IMPOSSIBLE,
            ):
                if kind != _IMPOSSIBLE:
                    cost = costs[i - _TYPED[kind], j - _MEANT[kind]] + _COSTS[kind]
                    if cost < costs[i, j]:
                        costs[i, j], kinds[i, j] = cost, kind
    i, j = len(typed), len(word)
    while i or j:
        kind = kinds[i, j]
        found[kind] += 1
        i, j = i - _TYPED[kind], j - _MEANT[kind]


@step
def _left_out(word: Letters, at: int, traits: Traits) -> int:
    return _LEFT_OUT + (0 if at and word[at - 1] == word[at] else 2 - _trait(traits, word[at], VOWEL))


@step
def _added(typed: Letters, at: int, traits: Traits) -> int:
    before, letter, after = typed[max(at - 1, 0)], typed[at], typed[min(at + 1, len(typed) - 1)]
    if at and before == letter:
        return _DOUBLED
    if _touch(letter, before, traits) or _touch(letter, after, traits):
        return _ADDED
    return _ADDED + 2 - _trait(traits, letter, VOWEL)


@step
def _written(letter: int, meant: int, traits: Traits) -> int:
    if letter == meant:
        return _RIGHT
    if _trait(traits, letter, SOUNDS) & _trait(traits, meant, SOUNDS):
        return _WROTE
    if _trait(traits, letter, VOWEL) and _trait(traits, meant, VOWEL):
        return _WROTE + 1
    return _WROTE + (2 if _touch(letter, meant, traits) else 3)


@step
def _touch(a: int, b: int, traits: Traits) -> bool:
    """Whether the letters are on keys next to each other."""
    rows = abs(_trait(traits, a, ROW) - _trait(traits, b, ROW))
    return rows <= 1 and 0 < abs(_trait(traits, a, COLUMN) - _trait(traits, b, COLUMN)) <= 2


@step
def _trait(traits: Traits, letter: int, which: int) -> int:
    return traits[min(letter, len(traits) - 1), which]
