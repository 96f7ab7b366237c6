"""Exact word counts for more distinct words than memory holds."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nearword.corpus.encoding.interner import UNKNOWN, Interner
from nearword.errors import TooLarge

_SHARES = 256
MOST_RARE = 200_000
_KNOWN = 2**62  # reaches any `min_count`


class EarlierCounts:
    """What the text of a base model adds to a word's count, in deciding whether it is kept."""

    def __init__(self, known: Iterable[str], waiting: Mapping[str, int], tokens: int, min_count: int) -> None:
        self.tokens, self.min_count = tokens, min_count
        counts = {**waiting, **dict.fromkeys(known, _KNOWN)}
        counts = {word: count for word, count in counts.items() if len(word.encode().split()) == 1}
        self._words = Interner()
        ids = self._words.ids("\n".join(counts).encode())[::2]
        self._counts = np.zeros(self._words.count - UNKNOWN, np.int64)  # UNKNOWN reads a zero at the end
        self._counts[ids] = list(counts.values())

    def of(self, words: Interner) -> NDArray[np.int64]:
        return self._counts[self._words.ids(words.lines(), add=False)[::2]]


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

    def frequent(
        self, min_count: int, most: int, earlier: EarlierCounts | None = None
    ) -> tuple[list[str], NDArray[np.int64], dict[str, int]]:
        """The words that reach `min_count` and their counts, the commonest first; and some rarer ones."""
        words: list[str] = []
        counts, rare = [], dict[str, int]()
        with self._path.open("rb") as file:
            for parts in self._parts:
                table, ids, added = Interner(), [], []
                for offset, text_bytes, count_bytes in parts:
                    file.seek(offset)
                    ids.append(table.ids(file.read(text_bytes))[::2])
                    added.append(np.frombuffer(file.read(count_bytes), np.int64))
                totals = np.bincount(np.concatenate(ids), np.concatenate(added)).astype(np.int64)
                is_enough = totals + (earlier.of(table) if earlier else 0) >= min_count
                kept = np.flatnonzero((totals > 0) & is_enough)
                words += table.lines(kept).decode().split("\n")[:-1]
                counts.append(totals[kept])
                others = np.flatnonzero((totals > 0) & ~is_enough)
                others = others[np.argsort(-totals[others], kind="stable")[: MOST_RARE // _SHARES]]
                rare.update(
                    zip(table.lines(others).decode().split("\n"), totals[others].tolist(), strict=False)
                )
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
