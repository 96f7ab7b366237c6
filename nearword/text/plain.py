"""Spares the tokeniser's patterns the plain pieces of text, such as `(Car),`, which are most of them.

Every revision of the rules treats these alike, and a test holds this file to that.
"""

from collections.abc import Callable

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.arrays import Text
from nearword.jit import compiled

_OTHER, _KEPT, _CAPITAL, _GAP, _STOP = range(5)
_KINDS = np.full(256, _OTHER, np.uint8)
_KINDS[list(b"abcdefghijklmnopqrstuvwxyz0123456789")] = _KEPT
_KINDS[list(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ")] = _CAPITAL
_KINDS[list(b' !"$%()*:;<=>?[]{|}~')] = _GAP
_KINDS[list(b",.")] = _STOP  # a gap, unless a word goes on after it
_NEWLINE, _SPACE = b"\n "


def spaced_lines(lines: bytes, lowercase: bool, spaced: Callable[[str], str]) -> bytes:
    """What `spaced` gives for whole lines of UTF-8. It is asked only about those that are not plain."""
    plain, gaps, others = _sorted_out(np.frombuffer(lines, np.uint8), lowercase)
    tokens = spaced(others.tobytes().decode()).encode()
    return _filled(plain, gaps, np.frombuffer(tokens, np.uint8)).tobytes()


@compiled()
def _sorted_out(lines: Text, lowercase: bool) -> tuple[Text, NDArray[np.int64], Text]:
    """The plain lines' tokens, the places among them where the other lines belong, and those lines."""
    plain, others, gaps = np.empty_like(lines), np.empty_like(lines), np.empty(len(lines), np.int64)
    at = start = size = kept = count = other_size = 0
    while at < len(lines):
        byte, kind = lines[at], _KINDS[lines[at]]
        if byte == _NEWLINE:
            plain[size] = byte
            at, start, size, kept = at + 1, at + 1, size + 1, size + 1
        elif kind in (_KEPT, _CAPITAL):
            plain[size] = byte + 32 * (lowercase and kind == _CAPITAL)
            at, size = at + 1, size + 1
        elif kind == _GAP or (kind == _STOP and (lines[at + 1] == _NEWLINE or _KINDS[lines[at + 1]] >= _GAP)):
            plain[size] = _SPACE
            at, size = at + 1, size + 1
        elif _letter_bytes(lines, at):
            for _ in range(_letter_bytes(lines, at)):
                plain[size] = lines[at]
                at, size = at + 1, size + 1
        else:
            at = _copy_line(lines, start, others, other_size)
            gaps[count], other_size = kept, other_size + at - start
            start, size, count = at, kept, count + 1
    return plain[:size], gaps[:count], others[:other_size]


@njit(inline="always")
def _letter_bytes(lines: Text, at: int) -> int:
    """The size of a small Russian letter or a Korean syllable; 0 for anything else."""
    if lines[at] < 0xC0:
        return 0
    pair = np.int64(lines[at]) << 8 | lines[at + 1]
    if 0xD0B0 <= pair <= 0xD18F:
        return 2
    return 3 if 0xEAB080 <= pair << 8 | lines[at + 2] <= 0xED9EA3 else 0


@njit(inline="always")
def _copy_line(source: Text, at: int, target: Text, size: int) -> int:
    """Returns where the next line starts."""
    while True:
        target[size] = source[at]
        at, size = at + 1, size + 1
        if source[at - 1] == _NEWLINE:
            return at


@compiled()
def _filled(plain: Text, gaps: NDArray[np.int64], lines: Text) -> Text:
    whole, gap, taken = np.empty(len(plain) + len(lines), np.uint8), 0, 0
    for at in range(len(plain) + 1):
        while gap < len(gaps) and gaps[gap] == at:
            gap, taken = gap + 1, _copy_line(lines, taken, whole, at + taken)
        if at < len(plain):
            whole[at + taken] = plain[at]
    return whole
