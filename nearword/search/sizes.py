"""Finds how the corpus writes a size or a code: `12in`, `12"` and `12 inch` may all be its `12 in`.

No unit is listed here. A unit is a word that the corpus mostly puts after a number, and its long and short
forms are told by their letters.
"""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise

import numpy as np

from nearword.model.parts import Adjacent
from nearword.search.caching import cached
from nearword.search.correction.context import Context, pair_count
from nearword.search.words import Words

NUMBER = r"\d+(?:[-.,/]\d+)*"
SIGNS = {
    '"': "inch",
    "″": "inch",
    "”": "inch",
    "''": "inch",
    "'": "foot",
    "′": "foot",
    "’": "foot",
    "°": "degree",
}
_IS_NUMBER = re.compile(NUMBER).fullmatch
_SIZE = re.compile(rf"({NUMBER})[- ]?([^\W\d_]+)").fullmatch
_RUNS = re.compile(rf"{NUMBER}|[^\W\d_]+").findall
_WORDS = 50_000
_UNIT_SHARE = 0.5  # of its uses, after a number
_LONGEST_ABBREVIATION = 3


class Sizes:
    def __init__(self, words: Words, context: Context) -> None:
        self._words, self._context = words, context
        self.spellings = cached(self._spellings)

    def is_size(self, number: str, unit: str) -> bool:
        return bool(_IS_NUMBER(number)) and unit.isalpha() and bool(self._names(unit))

    def _spellings(self, text: str) -> list[str]:
        """The corpus's ways to write the text, the commonest first; none if it has none."""
        counts = Counter({word: self._words.count(word) for word in self._words.spellings(text)})
        if size := _SIZE(text):
            number, unit = size.groups()
            for name in self._names(unit):
                counts[f"{number} {name}"] = self._count_apart([number, name])
                counts |= {word: self._words.count(word) for word in self._words.spellings(number + name)}
        elif " " not in text and 1 < len(runs := _RUNS(text)) < 8:
            counts[" ".join(runs)] = self._count_apart(runs)
        return [spelling for spelling, count in counts.most_common() if count]

    def _count_apart(self, tokens: list[str]) -> int:
        """No more than this often do they stand in a row. `2 x 4` may also stand for `2 in x 4 in`."""
        ids = [at for at in map(self._words.held, tokens) if at is not None]
        if len(ids) < len(tokens):
            return 0
        if Adjacent not in self._words.stored.parts:
            return 1
        counts = [pair_count(self._context.adjacent, a, b) for a, b in pairwise(ids)]
        return min(counts) or int(len(ids) > 2 and max(counts) > 0)

    def _names(self, unit: str) -> list[str]:
        """The corpus's names for the unit. A word that it uses otherwise has none."""
        units = self._units
        if unit not in units and self._words.count(unit) > 1:
            return []
        alike = [
            name
            for name in self._by_letter.get(unit[0], ())
            if _abbreviates(name, unit) or _abbreviates(unit, name)
        ]
        shorter = [name for name in alike if len(name) < len(unit)]
        if len(unit) > _LONGEST_ABBREVIATION:  # `gallon` is `gal` and not `g`, which is also `gauge`
            singular = [
                name
                for name in self._by_letter.get(unit[0], ())
                if len(name) > _LONGEST_ABBREVIATION and unit in (f"{name}s", f"{name}es")
            ]
            alike = [*singular, *sorted(shorter, key=lambda name: (-len(name), -units[name]))[:1]]
        else:
            alike = sorted(alike, key=lambda name: -units[name])[:1]
        return [unit] * (unit in units) + alike

    @cached_property
    def _by_letter(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for unit in self._units:
            found[unit[0]].append(unit)
        return found

    @cached_property
    def _units(self) -> dict[str, int]:
        """Each with how often it follows a number, apart or as in `60w` and `60-watt`."""
        stored, table = self._words.stored, self._context.adjacent
        words, counts = stored.words[: min(stored.held, _WORDS)], Counter[str]()
        for word, count in zip(words, stored.counts[: len(words)].tolist(), strict=True):
            if word[0].isdigit() and (size := _SIZE(word)):
                counts[size[2]] += count
        others = dict.fromkeys(counts, 0.0)
        if len(table.shares):
            is_number = np.zeros(len(table.shares), bool)
            is_number[: len(words)] = [word[0].isdigit() and bool(_IS_NUMBER(word)) for word in words]
            after_number = np.repeat(is_number, np.diff(table.starts))
            after, after_other = (
                np.bincount(table.seconds, table.counts * each, len(words))
                for each in (after_number, ~after_number)
            )
            for at in np.flatnonzero(after[: len(words)]).tolist():
                counts[words[at]] += int(after[at])
                others[words[at]] = after_other[at]
        return {
            unit: count
            for unit, count in counts.items()
            if unit.isalpha()
            and count > 2
            and (
                count >= _UNIT_SHARE * (count + others[unit])
                or (count > 100 and len(unit) <= _LONGEST_ABBREVIATION)
            )
        }


def _abbreviates(short: str, long: str) -> bool:
    """`in` and `inch`, `ft` and `feet`, `qt` and `quarts`."""
    if not len(short) <= _LONGEST_ABBREVIATION < len(long):
        return False
    return long.startswith(short) or (len(short) == 2 and short == long[0] + long.removesuffix("s")[-1])
