"""A word list that is searched where it lies, so it opens at once and processes share it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Ids, Longs, Text
from nearword.intrinsics import prefetch
from nearword.jit import compiled, read_only

_BLOCK = 4096
_DIRECTORY_BITS = 16
_NEVER_IN_UTF_8 = 0xFF
_CRC_OF_NOTHING = 0xFFFFFFFF  # as the register holds it, which is inverted
_CRC_STEPS = np.array([crc32(bytes([byte]), _CRC_OF_NOTHING) ^ _CRC_OF_NOTHING for byte in range(256)])


class Vocabulary(Sequence[str]):
    def __init__(self, text: NDArray[np.uint8], starts: NDArray[np.int64], keys: NDArray[np.uint64]) -> None:
        self.text = read_only(text)  # the words in UTF-8, end to end
        self.starts = read_only(starts)
        self.keys = read_only(keys)  # crc32 << 32 | id, ascending
        self._text, self._starts, self._keys = text.data, starts.data, keys.data

    @classmethod
    def of(cls, words: Sequence[str]) -> "Vocabulary":
        text = np.frombuffer("".join(words).encode(), np.uint8)
        starts, hashes = _hashed(text, _lengths(words))
        return cls(text, starts, np.sort(hashes << np.uint64(32) | np.arange(len(words), dtype=np.uint64)))

    def find(self, word: str) -> int | None:
        encoded, keys = word.encode("utf-8", "surrogatepass"), self._keys
        hashed, (firsts, shift) = crc32(encoded), self._directory
        end = firsts[(hashed >> shift) + 1]
        at = bisect_left(keys, hashed << 32, firsts[hashed >> shift], end)
        while at < end and (key := keys[at]) >> 32 == hashed:
            candidate, at = key & 0xFFFFFFFF, at + 1
            if self._text[self._starts[candidate] : self._starts[candidate + 1]] == encoded:
                return candidate
        return None

    def hashes(self) -> NDArray[np.uint32]:
        """The words' CRC-32s, ascending."""
        return (self.keys >> np.uint64(32)).astype(np.uint32)

    @cached_property
    def _directory(self) -> tuple["memoryview[int]", int]:
        """Where the keys with each hash >> shift begin, which spares a search most of its steps."""
        bits = min((len(self) // 4).bit_length(), _DIRECTORY_BITS)
        firsts = self.keys.searchsorted(np.arange(1, 1 << bits, dtype=np.uint64) << np.uint64(64 - bits))
        return np.concatenate([[0], firsts, [len(self)]], dtype=np.int32).data, 32 - bits

    def find_all(self, words: Sequence[str]) -> NDArray[np.intp]:
        """Each word's id, or -1."""
        asked = np.frombuffer("".join(words).encode("utf-8", "surrogatepass"), np.uint8)
        firsts, shift = self._directory
        return _find_all(self.text, self.starts, self.keys, np.asarray(firsts), shift, asked, _lengths(words))

    def take(self, ids: Iterable[int]) -> list[str]:
        text, starts = self._text, self._starts
        return [text[starts[at] : starts[at + 1]].tobytes().decode() for at in ids]

    def take_all(self, ids: NDArray[np.int64]) -> list[str]:
        """Quicker than `take`, for more than a few."""
        text = _joined(self.text, self.starts, ids).tobytes().decode(errors="surrogateescape")
        return text.split(chr(0xDC00 + _NEVER_IN_UTF_8))[:-1]

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.find(word) is not None

    def __iter__(self) -> Iterator[str]:
        return (word for at in range(0, len(self), _BLOCK) for word in self[at : at + _BLOCK])

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: Any) -> str | list[str]:
        if isinstance(at, slice):
            return self.take_all(np.arange(*at.indices(len(self))))
        if at < 0:
            at += len(self)
        return self._text[self._starts[at] : self._starts[at + 1]].tobytes().decode()


@compiled()
def _joined(text: NDArray[np.uint8], starts: NDArray[np.int64], ids: NDArray[np.int64]) -> NDArray[np.uint8]:
    size = len(ids)
    for word in ids:
        prefetch(text, starts[word])
        size += starts[word + 1] - starts[word]
    joined, size = np.empty(size, np.uint8), 0
    for word in ids:
        for at in range(starts[word], starts[word + 1]):
            joined[size] = text[at]
            size += 1
        joined[size] = _NEVER_IN_UTF_8
        size += 1
    return joined


def _lengths(words: Sequence[str]) -> Longs:
    return np.fromiter(map(len, words), np.int64, len(words))


@compiled()
def _hashed(text: Text, lengths: Longs) -> tuple[Longs, NDArray[np.uint64]]:
    """Where words of so many characters start in their UTF-8, and their CRC-32s, without a call for each."""
    starts, hashes, at = np.zeros(len(lengths) + 1, np.int64), np.empty(len(lengths), np.uint64), 0
    for word, left in enumerate(lengths):
        crc = _CRC_OF_NOTHING
        while at < len(text) and (left or text[at] & 0xC0 == 0x80):
            left -= text[at] & 0xC0 != 0x80
            crc, at = _CRC_STEPS[(crc ^ text[at]) & 0xFF] ^ crc >> 8, at + 1
        starts[word + 1], hashes[word] = at, crc ^ _CRC_OF_NOTHING
    return starts, hashes


@compiled()
def _find_all(
    text: Text, starts: Longs, keys: NDArray[np.uint64], firsts: Ids, shift: int, asked: Text, lengths: Longs
) -> NDArray[np.intp]:
    ids, half, (begins, hashes) = np.full(len(lengths), -1), np.uint64(32), _hashed(asked, lengths)
    for word, hashed in enumerate(hashes):
        group, size = np.int64(hashed) >> shift, begins[word + 1] - begins[word]
        for at in range(firsts[group], firsts[group + 1]):
            found = np.int64(keys[at] & np.uint64(0xFFFFFFFF))
            if keys[at] >> half == hashed and starts[found + 1] - starts[found] == size:
                same = 0
                while same < size and text[starts[found] + same] == asked[begins[word] + same]:
                    same += 1
                ids[word] = found if same == size else ids[word]
    return ids
