"""Numbers the distinct white-space-separated strings of UTF-8 text, at hundreds of MB/s."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.jit import compiled

BREAK = -1  # stands for a line end among ids
UNKNOWN = -2
_NEWLINE = 10


class Scanned(NamedTuple):
    """Text that is cut and hashed. That needs no table, so another thread can do it."""

    text: NDArray[np.uint8]
    begins: NDArray[np.int32]
    lengths: NDArray[np.int32]  # 0 for a line end
    hashes: NDArray[np.int32]


def scan(text: bytes) -> Scanned:
    array = np.frombuffer(text, np.uint8)
    return Scanned(array, *_scan(array))


class Interner:
    """Gives ids from 0 up, in order of first appearance."""

    def __init__(self) -> None:
        self.count = 0
        self._slots = np.zeros(1 << 10, np.int64)  # hash << 32 | id + 1, or 0
        self._starts = np.zeros(1, np.int64)
        self._text = np.zeros(0, np.uint8)  # each string, then a line end

    @property
    def text_bytes(self) -> int:
        return int(self._starts[self.count])

    def ids(self, text: bytes | Scanned, add: bool = True) -> NDArray[np.int32]:
        """The id of each string in the text, and BREAK for each line end."""
        scanned = text if isinstance(text, Scanned) else scan(text)
        if add:
            self._starts = with_room(self._starts, self.count + len(scanned.begins) + 1)
            self._text = with_room(self._text, self.text_bytes + len(scanned.text) + 1)
        ids, self.count, self._slots = _intern(
            *scanned, self._slots, self._starts, self._text, self.count, add
        )
        return ids

    def lines(self, ids: NDArray[np.intp] | None = None) -> bytes:
        """The strings with these ids, or all of them, one a line."""
        if ids is None:
            return self._text[: self.text_bytes].tobytes()
        return _take(self._text, self._starts, ids).tobytes()

    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self._starts[: self.count + 1]) - 1

    def hash_bytes(self) -> NDArray[np.uint8]:
        """A byte for each string that is the same in every table."""
        entries = self._slots[self._slots != 0]
        result = np.empty(self.count, np.uint8)
        result[(entries & 0xFFFFFFFF) - 1] = entries >> 55
        return result


def with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    """The array, or a zero-extended copy with at least `size` items."""
    if len(array) >= size:
        return array
    larger = np.zeros(size * 3 // 2, array.dtype)
    larger[: len(array)] = array
    return larger


@njit(inline="always")
def _is_space(byte: int) -> bool:
    return byte <= 32 and (byte == 32 or 9 <= byte <= 13)


@compiled()
def _intern(
    text: NDArray[np.uint8],
    begins: NDArray[np.int32],
    lengths: NDArray[np.int32],
    hashes: NDArray[np.int32],
    slots: NDArray[np.int64],
    starts: NDArray[np.int64],
    stored: NDArray[np.uint8],
    count: int,
    add: bool,
) -> tuple[NDArray[np.int32], int, NDArray[np.int64]]:
    while add and 2 * count + len(begins) >= len(slots):
        slots = _doubled(slots)
    mask = len(slots) - 1
    # These loads do not depend on each other, so their cache misses overlap.
    entries = np.empty(len(begins), np.int64)
    for i in range(len(begins)):
        entries[i] = slots[hashes[i] & mask]
    ids = np.empty(len(begins), np.int32)
    for i in range(len(begins)):
        begin, length, slot = begins[i], lengths[i], hashes[i] & mask
        if length == 0:
            ids[i] = BREAK
            continue
        entry = entries[i] or slots[slot]
        while entry:
            known = (entry & 0xFFFFFFFF) - 1
            if entry >> 32 == hashes[i] and starts[known + 1] - starts[known] == length + 1:
                start, differs = starts[known], 0
                for at in range(length):
                    differs |= stored[np.uint64(start + at)] ^ text[np.uint64(begin + at)]
                if not differs:
                    break
            slot = (slot + 1) & mask
            entry = slots[slot]
        if add and not entry:
            start = starts[count]
            for at in range(length):
                stored[start + at] = text[begin + at]
            stored[start + length] = _NEWLINE
            count += 1
            starts[count] = start + length + 1
            entry = slots[slot] = np.int64(hashes[i]) << 32 | count
        ids[i] = (entry & 0xFFFFFFFF) - 1 if entry else UNKNOWN
    return ids, count, slots


@compiled()
def _scan(text: NDArray[np.uint8]) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    begins, lengths, hashes = np.empty((3, len(text) + 1), np.int32)
    count = at = 0
    while at < len(text):
        begin, fnv = at, 0
        while at < len(text) and not _is_space(text[np.uint64(at)]):
            fnv = (fnv ^ text[np.uint64(at)]) * 0x100000001B3 + 1
            at += 1
        if at > begin:
            begins[count], lengths[count] = begin, at - begin
            hashes[count] = ((fnv ^ fnv >> 29) * 0x3C79AC492BA7B653 >> 32) & 0x7FFFFFFF
            count += 1
        if at < len(text) and text[at] == _NEWLINE:
            begins[count], lengths[count], hashes[count] = at, 0, 0
            count += 1
        at += 1
    return begins[:count], lengths[:count], hashes[:count]


@compiled()
def _doubled(slots: NDArray[np.int64]) -> NDArray[np.int64]:
    larger = np.zeros(2 * len(slots), np.int64)
    mask = len(larger) - 1
    for entry in slots:
        if entry:
            slot = (entry >> 32) & mask
            while larger[slot]:
                slot = (slot + 1) & mask
            larger[slot] = entry
    return larger


@compiled()
def _take(text: NDArray[np.uint8], starts: NDArray[np.int64], ids: NDArray[np.intp]) -> NDArray[np.uint8]:
    size = 0
    for string in ids:
        size += starts[string + 1] - starts[string]
    taken, size = np.empty(size, np.uint8), 0
    for string in ids:
        for at in range(starts[string], starts[string + 1]):
            taken[size] = text[at]
            size += 1
    return taken
