"""Tells forms of one word by their endings, which are learnt from the vocabulary."""

from collections import Counter
from functools import cached_property
from itertools import combinations
from os.path import commonprefix

from nearword.embeddings import Counts
from nearword.model.vocabulary import Vocabulary
from nearword.text.letters import fold
from nearword.text.stems import SHORTEST_STEM, WORDS_PER_WITNESS, families

FAR_COMMONER = 10  # times; a word is at least this much commoner than its misspelling
_LONGEST_ENDING = 5
_WORDS = 10_000  # the commonest, which are enough to learn from
_LARGEST_FAMILY = 40


class WordForms:
    def __init__(self, words: Vocabulary, counts: Counts) -> None:
        self._words, self._counts = words, counts

    def are_forms(self, a: str, b: str) -> bool:
        """Whether they share a stem, and other stems take the same two endings. Both are folded."""
        stem = len(commonprefix((a, b)))  # noqa: RUF071
        return stem >= SHORTEST_STEM and (min(a, b)[stem:], max(a, b)[stem:]) in self._alternations

    @cached_property
    def _alternations(self) -> set[tuple[str, str]]:
        counts = self._counts[:_WORDS].tolist()
        witnesses = Counter(
            (a, b)
            for family in families(map(fold, self._words[:_WORDS]), _LONGEST_ENDING)
            for (a, first), (b, second) in combinations(sorted(family[:_LARGEST_FAMILY]), 2)
            if a[:1] != b[:1] and counts[min(first, second)] < FAR_COMMONER * counts[max(first, second)]
        )
        return {pair for pair, stems in witnesses.items() if stems > len(counts) // WORDS_PER_WITNESS}
