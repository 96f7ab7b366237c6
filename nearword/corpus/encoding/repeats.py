"""Thins out the copies of a document, so that an error line in every other row does not rule a model.

A document keeps its first few copies, so none of its words falls below `min_count`, and then one more each
time its copies double, so a common query stays commoner than a rare one.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nearword.arrays import Ids, Longs
from nearword.corpus.encoding.interner import BREAK, Interner, Scanned
from nearword.intrinsics import prefetch
from nearword.jit import compiled

FEWEST_KEPT = 5
# Repeats may fill a tiny corpus up to so many tokens, since training needs them.
_TINY_TOKENS, _MOST_KEPT = 20_000, 500
_SLOTS, _BUCKET = 1 << 22, 8  # when a bucket is full, its least repeated document is forgotten
_SAMPLE_TOKENS = 12
_AHEAD = 8  # lines
_COPIES = 0xFFFFFFFF
# What `_thin` adds up.
_DISTINCT, _DROPPED, _DROPPED_TOKENS, _MOST_COPIES = range(4)


@dataclass(frozen=True)
class Repeats:
    distinct_tokens: int  # with each document counted once
    dropped: int = 0  # documents
    dropped_tokens: int = 0
    most_copies: int = 1  # of one document
    sample: list[str] = field(default_factory=list)  # its first tokens

    def summary(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("distinct_tokens", "most_copies", "sample")}


class RepeatFilter:
    def __init__(self, fewest_kept: int) -> None:
        self._fewest_kept, self._sample = fewest_kept, list[str]()
        self._slots = np.zeros(_SLOTS, np.int64)  # a part of the hash << 32 | copies
        self._totals = np.array([0, 0, 0, 1])

    def thin(self, block: Scanned, ids: Ids, words: Interner, counts: Longs) -> Ids:
        """Takes surplus copies out of the block's `ids` and off `counts`, and returns the ids that stay."""
        kept, commonest = _thin(
            _line_hashes(block.lengths, block.hashes),
            ids,
            counts,
            self._slots,
            self._totals,
            self._fewest_kept,
        )
        if len(commonest):
            first = words.lines(commonest.astype(np.intp)).decode()
            self._sample = [token[:100] for token in first.split("\n")[:-1]]
        return kept

    def found(self) -> Repeats:
        distinct, dropped, dropped_tokens, most_copies = self._totals.tolist()
        return Repeats(distinct, dropped, dropped_tokens, most_copies, self._sample)


@compiled()
def _line_hashes(lengths: Ids, hashes: Ids) -> Longs:
    lines, count, line = np.empty(len(lengths) + 1, np.int64), 0, 0
    for at in range(len(lengths)):
        line = (line + hashes[at] + 1) * 0x3C79AC492BA7B653
        if not lengths[at]:
            lines[count], count, line = line ^ (line >> 32 & 0xFFFFFFFF), count + 1, 0
    lines[count] = line
    return lines[: count + 1]


@compiled()
def _thin(lines: Longs, ids: Ids, counts: Longs, slots: Longs, totals: Longs, fewest: int) -> tuple[Ids, Ids]:
    """The ids that stay, and the first of a document that has become the commonest."""
    commonest, size, start = ids[:0], 0, 0
    for number, line in enumerate(lines):
        prefetch(slots, lines[min(number + _AHEAD, len(lines) - 1)] & (len(slots) - _BUCKET))
        end = start
        while end < len(ids) and ids[np.uint64(end)] != BREAK:
            end += 1
        # A line that goes on in the next block is too long to be compared.
        copies = _count_copy(slots, line) if start < end < len(ids) else 1
        if copies == 1:
            totals[_DISTINCT] += end - start
        elif copies > totals[_MOST_COPIES]:
            totals[_MOST_COPIES], commonest = copies, ids[start:end][:_SAMPLE_TOKENS].copy()
        free = max(fewest, min(_MOST_KEPT, _TINY_TOKENS // max(1, totals[_DISTINCT])))
        if copies > free and copies & (copies - 1):
            totals[_DROPPED] += 1
            totals[_DROPPED_TOKENS] += end - start
            for at in range(start, end):
                counts[ids[at]] -= 1
            ids[size] = BREAK  # which may end a line that began in the block before
            size += 1
        elif size == start:
            size = min(end + 1, len(ids))
        else:
            for at in range(start, min(end + 1, len(ids))):
                ids[size] = ids[at]
                size += 1
        start = end + 1
    return ids[:size], commonest


@compiled()
def _count_copy(slots: Longs, line: int) -> int:
    first = least = line & (len(slots) - _BUCKET)
    for slot in range(first, first + _BUCKET):
        if slots[slot] and slots[slot] >> 32 == line >> 32:
            slots[slot] += (slots[slot] & _COPIES) < _COPIES
            return slots[slot] & _COPIES
        if slots[slot] & _COPIES <= slots[least] & _COPIES:
            least = slot
    slots[least] = line >> 32 << 32 | 1
    return 1
