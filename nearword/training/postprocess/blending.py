"""Lets the forms of a word, such as `walk`, `walks` and `walked`, share what each has learnt."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.embeddings import Floats
from nearword.jit import REORDERED_SUMS, compiled
from nearword.text.stems import WORDS_PER_WITNESS, families

_LONGEST_ENDING = 3
_LARGEST_FAMILY = 30  # only its commonest members pull
_LEAST_COSINE = 0.35  # below it, words share a stem by chance
_PULL = 0.5  # the most; a word with few or doubtful forms moves less
_DOUBT = 0.3


class _Members(NamedTuple):
    """The families, end to end."""

    starts: NDArray[np.int64]
    words: NDArray[np.int64]
    endings: NDArray[np.int64]  # a number for each different one
    letters: NDArray[np.int64]  # the first of each ending


def blend_forms(words: Sequence[str], vectors: Floats) -> None:
    """Turns each vector, in place, towards those of the word's other forms.

    Two close words are forms if they share a stem and many other close pairs have the same two endings.
    That holds for `walk` and `walked`, but not for `iran` and `iraq`.
    """
    # `italy's` is rare and is used quite unlike `italy`.
    plain = (word if _is_letters(word) else "" for word in words)
    grouped, numbers = families(plain, _LONGEST_ENDING), dict[str, int]()
    endings = [ending for family in grouped for ending, _ in family]
    members = _Members(
        np.cumsum([0, *map(len, grouped)]),
        np.array([at for family in grouped for _, at in family], np.int64),
        np.array([numbers.setdefault(ending, len(numbers)) for ending in endings], np.int64),
        np.array([ord(ending[0]) if ending else -1 for ending in endings], np.int64),
    )
    _blend(vectors, members, len(words) // WORDS_PER_WITNESS)


def _is_letters(word: str) -> bool:
    return word.isalpha() or all(unicodedata.category(letter)[0] in "LM" for letter in word)


@compiled(fastmath=REORDERED_SUMS)
def _blend(vectors: Floats, members: _Members, by_chance: int) -> None:
    lengths, witnesses = np.array([_length(vector) for vector in vectors]), {0: 0}
    for _, _, endings, _ in _close_pairs(vectors, lengths, members):
        witnesses[endings] = witnesses.get(endings, 0) + 1
    pulls, weights = np.zeros_like(vectors), np.full(len(vectors), _DOUBT)
    for word, form, endings, cosine in _close_pairs(vectors, lengths, members):
        if witnesses[endings] > by_chance:
            weight = (cosine - _LEAST_COSINE) / (1 - _LEAST_COSINE)
            weights[word] += weight
            _add(pulls[word], weight / lengths[form], vectors[form])
    for word in range(len(vectors)):
        _add(vectors[word], _PULL * lengths[word] / weights[word], pulls[word])
        vectors[word] *= lengths[word] / _length(vectors[word])


@njit(fastmath=REORDERED_SUMS)
def _close_pairs(
    vectors: Floats, lengths: NDArray[np.float64], members: _Members
) -> Iterator[tuple[int, int, int, float]]:
    """Both words, a number for their two endings, and their cosine."""
    for family in range(len(members.starts) - 1):
        first, end = members.starts[family], members.starts[family + 1]
        for a in range(first, end):
            for b in range(first, min(end, first + _LARGEST_FAMILY)):
                if members.letters[a] != members.letters[b]:  # or they meet again, at a longer stem
                    word, form = members.words[a], members.words[b]
                    cosine = _dot(vectors[word], vectors[form]) / (lengths[word] * lengths[form])
                    if cosine > _LEAST_COSINE:
                        yield word, form, members.endings[a] << 32 | members.endings[b], cosine


@njit(inline="always")
def _length(vector: Floats) -> float:
    return max(_dot(vector, vector) ** 0.5, 1e-30)


@njit(inline="always")
def _dot(a: Floats, b: Floats) -> float:
    total = np.float32(0)
    for column in range(len(a)):
        total += a[column] * b[column]
    return float(total)


@njit(inline="always")
def _add(target: Floats, scale: float, row: Floats) -> None:
    for column in range(len(row)):
        target[column] += np.float32(scale) * row[column]
