"""Tells how well a spelling is explained as a known word with a usual ending or beginning."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

_WORDS = 15_000  # the commonest, which are enough to learn from
_LONGEST = 6


class Affixes:
    def __init__(self, words: Sequence[str], is_word: Callable[[str], bool]) -> None:
        common, self._is_word = set(words[:_WORDS]), is_word
        cuts = [(word, cut) for word in common for cut in _cuts(word)]
        self._endings = _usual(
            Counter(word[-cut:] for word, cut in cuts if word[:-cut] in common), len(common)
        )
        self._beginnings = _usual(
            Counter(word[:cut] for word, cut in cuts if word[cut:] in common), len(common)
        )

    def fit(self, word: str) -> tuple[float, float]:
        """How usual its best ending is, and its best beginning; 0 if no known word is left without one."""
        ending = beginning = 0.0
        for cut in _cuts(word):
            if (usual := self._endings.get(word[-cut:], 0)) > ending and self._is_word(word[:-cut]):
                ending = usual
            if (usual := self._beginnings.get(word[:cut], 0)) > beginning and self._is_word(word[cut:]):
                beginning = usual
        return ending, beginning


def _cuts(word: str) -> range:
    shortest_stem = 2 if "가" <= word[0] <= "힣" else 3
    return range(1, min(_LONGEST, len(word) - shortest_stem) + 1)


def _usual(affixes: Counter[str], words: int) -> dict[str, float]:
    """Longer affixes are less likely to be slips."""
    least = words // 5000
    return {
        affix: math.log1p(count * 3000 / words * len(affix))
        for affix, count in affixes.items()
        if count > least
    }
