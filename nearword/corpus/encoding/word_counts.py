"""Exact word counts for more distinct words than memory holds."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nearword.corpus.encoding.interner import Interner
from nearword.errors import TooLarge

_SHARES = 256
_MOST_RARE = 200_000


class WordCounts:
    """Keeps counts on disk, in shares by hash, and adds up one share at a time."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "word_counts"
        self._parts: list[list[tuple[int, int, int]]] = [[] for _ in range(_SHARES)]

    def add(self, words: Interner, counts: NDArray[np.int64]) -> None:
        shares = words.hash_bytes()
        order = np.argsort(shares, kind="stable")
        ends = np.cumsum(np.bincount(shares, minlength=_SHARES))
        with self._path.open("ab") as file:
            for parts, ids in zip(self._parts, np.split(order, ends[:-1]), strict=True):
                parts.append((file.tell(), file.write(words.lines(ids)), file.write(counts[ids].data)))

    def frequent(self, min_count: int, most: int) -> tuple[list[str], NDArray[np.int64], list[str]]:
        """The words seen at least `min_count` times and their counts, the commonest first; and some rarer
        ones.
        """
        words: list[str] = []
        counts, rare = [], list[str]()
        with self._path.open("rb") as file:
            for parts in self._parts:
                table, ids, added = Interner(), [], []
                for offset, text_bytes, count_bytes in parts:
                    file.seek(offset)
                    ids.append(table.ids(file.read(text_bytes))[::2])
                    added.append(np.frombuffer(file.read(count_bytes), np.int64))
                totals = np.bincount(np.concatenate(ids), np.concatenate(added)).astype(np.int64)
                kept = np.flatnonzero(totals >= min_count)
                words += table.lines(kept).decode().split("\n")[:-1]
                counts.append(totals[kept])
                others = np.flatnonzero((totals > 0) & (totals < min_count))
                others = others[np.argsort(-totals[others], kind="stable")[: _MOST_RARE // _SHARES]]
                rare += table.lines(others).decode().split("\n")[:-1]
                if len(words) > most:
                    raise TooLarge(
                        "vocabulary_too_large",
                        f"More words than the limit of {most:,} occur at least {min_count} times. "
                        "Raise `min_count`.",
                    )
        self._path.unlink()
        all_counts = np.concatenate(counts)
        order = np.argsort(-all_counts, kind="stable")
        return [words[word] for word in order.tolist()], all_counts[order], rare
