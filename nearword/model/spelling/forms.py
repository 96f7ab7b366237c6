"""Tells forms of one word by their endings, which are learnt from the vocabulary."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import combinations
from os.path import commonprefix

from nearword.embeddings import Counts
from nearword.model.spelling.letters import fold, has_digit
from nearword.model.vocabulary import Vocabulary

FAR_COMMONER = 10  # times; a word is at least this much commoner than its misspelling
_SHORTEST_STEM = 3
_LONGEST_ENDING = 5
_WORDS = 10_000  # the commonest, which are enough to learn from
_WORDS_PER_WITNESS = 2000
_LARGEST_FAMILY = 40


class WordForms:
    def __init__(self, words: Vocabulary, counts: Counts) -> None:
        self._words, self._counts = words, counts

    def are_forms(self, a: str, b: str) -> bool:
        """Whether they share a stem, and other stems take the same two endings. Both are folded."""
        stem = len(commonprefix((a, b)))  # noqa: RUF071
        return stem >= _SHORTEST_STEM and (min(a, b)[stem:], max(a, b)[stem:]) in self._alternations

    @cached_property
    def _alternations(self) -> set[tuple[str, str]]:
        words, families = self._words[:_WORDS], defaultdict(list)
        for word, count in zip(map(fold, words), self._counts[:_WORDS].tolist(), strict=True):
            if not has_digit(word):
                for stem in range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word) + 1):
                    families[word[:stem]].append((word[stem:], count))
        witnesses = Counter(
            (a, b)
            for family in families.values()
            for (a, a_count), (b, b_count) in combinations(sorted(family[:_LARGEST_FAMILY]), 2)
            if a[:1] != b[:1] and max(a_count, b_count) < FAR_COMMONER * min(a_count, b_count)
        )
        return {pair for pair, stems in witnesses.items() if stems > len(words) // _WORDS_PER_WITNESS}
