"""Character n-grams, hashed exactly as fastText hashes them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.jit import compiled

END_OF_LINE = "</s>"  # fastText's own token, which has no n-grams
HANGUL = re.compile("[가-힣]+")


@dataclass(frozen=True)
class NgramScheme:
    min_n: int
    max_n: int
    buckets: int
    jamo: bool = False

    def hash(self, words: Iterable[str]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Returns (starts, buckets): word i's n-grams fall in buckets[starts[i]:starts[i + 1]]."""
        marked = [self._marked(word) for word in words]
        ends = np.fromiter(accumulate(map(len, marked)), np.int64, len(marked))
        text = np.frombuffer(b"".join(marked), np.uint8)
        return _hash_ngrams(text, ends, self.min_n, self.max_n, self.buckets)

    def _marked(self, word: str) -> bytes:
        if word == END_OF_LINE:
            return b""
        if self.jamo:
            word = HANGUL.sub(lambda syllables: unicodedata.normalize("NFD", syllables[0]), word)
        return f"<{word}>".encode(errors="surrogateescape")


@compiled()
def _hash_ngrams(
    text: NDArray[np.uint8], ends: NDArray[np.int64], min_n: int, max_n: int, buckets: int
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    starts = np.zeros(len(ends) + 1, np.int64)
    found = np.empty(len(text) * max(0, max_n - min_n + 1), np.int32)
    count = begin = 0
    for word, end in enumerate(ends):
        for first in range(begin, end):
            if _continues(text[first]):
                continue
            fnv, length = 2166136261, 0
            for at in range(first, end):
                # fastText reads bytes as signed characters.
                fnv = ((fnv ^ int(np.int8(text[at]))) * 16777619) & 0xFFFFFFFF
                if at + 1 < end and _continues(text[at + 1]):
                    continue
                length += 1
                if length > max_n:
                    break
                if length >= min_n and not (length == 1 and (first == begin or at + 1 == end)):
                    found[count] = fnv % buckets
                    count += 1
        starts[word + 1], begin = count, end
    return starts, found[:count]


@njit(inline="always")
def _continues(byte: int) -> bool:
    return byte & 0xC0 == 0x80
