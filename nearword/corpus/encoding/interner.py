"""Numbers the distinct white-space-separated strings of UTF-8 text, at hundreds of MB/s."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.intrinsics import eight_bytes, prefetch, trailing_zeros
from nearword.jit import compiled

BREAK = -1  # stands for a line end among ids
UNKNOWN = -2
_NEWLINE = 10
_AHEAD = 8  # strings, by which each step of a look-up is begun before the next
_PADDING = 8  # so that text can be read eight bytes at a time
_ONE, _EACH_BYTE = np.uint64(1), np.uint64(0x0101010101010101)
_MIX = np.uint64(0x3C79AC492BA7B653)


class Scanned(NamedTuple):
    """Text that is cut and hashed. That needs no table, so another thread can do it."""

    text: NDArray[np.uint8]
    begins: NDArray[np.int32]
    lengths: NDArray[np.int32]  # 0 for a line end
    hashes: NDArray[np.int32]


def scan(text: bytes) -> Scanned:
    array = np.frombuffer(text + b" " * _PADDING, np.uint8)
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
            self._text = with_room(self._text, self.text_bytes + len(scanned.text) + _PADDING)
            if (needed := 2 * self.count + len(scanned.begins)) >= len(self._slots):
                # NumPy, unlike Numba, asks for huge pages, which make a random read much quicker.
                self._slots = _moved(self._slots, np.zeros(1 << needed.bit_length(), np.int64))
        ids, self.count = _intern(*scanned, self._slots, self._starts, self._text, self.count, add)
        return ids

    def lines(self, ids: NDArray[np.intp] | None = None) -> bytes:
        """The strings with these ids, or all of them, one a line."""
        if ids is None:
            return self.lines_from(0)
        return _take(self._text, self._starts, ids).tobytes()

    def lines_from(self, first: int) -> bytes:
        return self._text[self._starts[first] : self.text_bytes].tobytes()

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


@njit(inline="always")
def _first_bytes(chunk: np.uint64, count: int) -> np.uint64:
    """Of eight, from 1 to all."""
    return chunk & ~np.uint64(0) >> np.uint64(64 - 8 * count)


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
) -> tuple[NDArray[np.int32], int]:
    mask = len(slots) - 1
    ids, last = np.empty(len(begins), np.int32), len(begins) - 1
    for i in range(len(begins)):
        # A look-up reads three tables in turn, and would wait for each.
        prefetch(slots, hashes[min(i + 3 * _AHEAD, last)] & mask)
        prefetch(starts, slots[hashes[min(i + 2 * _AHEAD, last)] & mask] & 0xFFFFFFFF)
        prefetch(stored, starts[max((slots[hashes[min(i + _AHEAD, last)] & mask] & 0xFFFFFFFF) - 1, 0)])
        begin, length, slot = begins[i], lengths[i], hashes[i] & mask
        if length == 0:
            ids[i] = BREAK
            continue
        entry = slots[slot]
        while entry:
            known = (entry & 0xFFFFFFFF) - 1
            if entry >> 32 == hashes[i] and starts[known + 1] - starts[known] == length + 1:
                start, at, differs = starts[known], 0, np.uint64(0)
                while length - at > 8:
                    differs |= eight_bytes(stored, start + at) ^ eight_bytes(text, begin + at)
                    at += 8
                rest = eight_bytes(stored, start + at) ^ eight_bytes(text, begin + at)
                if not differs | _first_bytes(rest, length - at):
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
    return ids, count


@compiled()
def _scan(text: NDArray[np.uint8]) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    begins, lengths, hashes = np.empty((3, len(text) + 1), np.int32)
    count = at = 0
    while at < len(text) - _PADDING:
        begin, hashed = at, np.uint64(0)
        while not _is_space(text[np.uint64(at)]):
            chunk = eight_bytes(text, at)
            # The lowest bit here marks the first byte that is a space or a control character.
            stops = (chunk - np.uint64(33) * _EACH_BYTE) & ~chunk & np.uint64(128) * _EACH_BYTE
            size = max(trailing_zeros(stops) >> 3, 1)
            hashed = (hashed ^ _first_bytes(chunk, size)) * _MIX + _ONE
            hashed ^= hashed >> np.uint64(29)
            at += size
        if at > begin:
            begins[count], lengths[count] = begin, at - begin
            hashes[count] = hashed * _MIX >> np.uint64(33)
            count += 1
        if text[np.uint64(at)] == _NEWLINE:
            begins[count], lengths[count], hashes[count] = at, 0, 0
            count += 1
        at += 1
    return begins[:count], lengths[:count], hashes[:count]


@compiled()
def _moved(slots: NDArray[np.int64], larger: NDArray[np.int64]) -> NDArray[np.int64]:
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
    for turn, string in enumerate(ids):
        prefetch(text, starts[ids[min(turn + _AHEAD, len(ids) - 1)]])
        for at in range(starts[string], starts[string + 1]):
            taken[size] = text[at]
            size += 1
    return taken
