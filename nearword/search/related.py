"""The words that may stand beside a query's term, and never change what it asks for."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from nearword.arrays import Floats, Ids
from nearword.choices import Source
from nearword.model.parts import OFFERED, ClickSynonyms, Lexicon, Nearby, Usage
from nearword.packing import codes_and_steps, row_products
from nearword.search.caching import cached
from nearword.search.correction.context import Context, nearby_pmi
from nearword.search.neighbours import NeighbourSearch
from nearword.search.words import Words
from nearword.text.forms import Forms
from nearword.text.languages import FAMILIAR_ZIPF
from nearword.text.letters import has_digit

_NEIGHBOURS = 12
_LEAST_SCORE = 0.45
_LEAST_PMI = 0.5
_LIKE_SLOT, _SAME_SLOT, _CLASS_SIZE = 0.3, 0.7, 4
_TEACHER_WORDS, _LEAST_TEACHER_COSINE, _TEACHER_MARGIN = 2, 0.55, 0.08
_RARE = 20  # uses; a teacher's synonyms are for words that the corpus all but lacks

T = TypeVar("T")


class Link(NamedTuple):
    id: int
    score: float
    source: Source


def unique(items: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
    """The first with each key."""
    found: dict[Hashable, T] = {}
    for item in items:
        found.setdefault(key(item), item)
    return list(found.values())


def rounded(cosine: float) -> float:
    return round(max(-1.0, min(1.0, cosine)) * 1e6) / 1e6


class Relations:
    def __init__(self, words: Words, context: Context, search: NeighbourSearch) -> None:
        self._words, self._stored, self._context, self._search = words, words.stored, context, search
        self._clicks, self._units = self._stored.parts.get(ClickSynonyms), codes_and_steps(self._stored.units)
        self._usage = self._stored.parts[Usage]
        self.of_term = cached(self._of_term)

    def forms(self, word: int, unit: Floats) -> list[Link]:
        """The others of its family that are offered, the commonest first, with their cosines to `unit`."""
        members, starts, families = self._families
        start, end = starts[family := families[word]], starts[family + 1]
        if start == end or (end - start == 1 and members[start] == word):
            return []
        return self._links(word, members[start:end], unit, "forms")

    def warm_up(self) -> None:
        for unit in (self._stored.units[0], self._stored.units[0].copy()):  # a mapped row is a type apart
            self._links(0, self._families[0][:1], unit, "forms")

    def _links(self, word: int, ids: Ids, unit: Floats, source: Source) -> list[Link]:
        found = zip(ids.tolist(), row_products(*self._units, ids, unit).tolist(), strict=True)
        return [Link(at, rounded(cosine), source) for at, cosine in found if at != word]

    def clicked(self, word: int) -> list[Link]:
        if self._clicks is None:
            return []
        found = slice(*self._clicks.pairs[:, 0].searchsorted([word, word + 1]))
        return [
            Link(at, round(score, 6), "clicks")
            for at, score in zip(
                self._clicks.pairs[found, 1].tolist(), self._clicks.scores[found].tolist(), strict=True
            )
        ]

    def _of_term(self, word: int) -> list[Link]:
        stored = self._stored
        text, unit = stored.words[word], stored.units[word]
        if stored.languages.is_grammar(text) or (has_digit(text) and not stored.is_of_items):
            return []
        links = self.clicked(word) + self.taught(word)
        links += [link for link in self.forms(word, unit) if stored.words[link.id].isalpha()]
        if others := [at for at in self._same_kind(word) if self._goes_with(word, at)]:
            links += self._links(word, np.array(others, np.int32), unit, "corpus")
        return unique(links, lambda link: link.id)

    def _same_kind(self, word: int) -> list[int]:
        """Those that could take its place, unless so many could that it is one of a class, like `red`."""
        is_listed = self._stored.parts[Lexicon].zipfs[word] > 0  # of jargon, nothing better is known
        if is_listed and self._stored.is_of_titles:
            return []  # each word of a title is a requirement, and `left` is most like `right`
        near = [at for at, score in self._neighbours(word) if score >= _LEAST_SCORE]
        if not (is_listed and self._usage.widths[1]):
            return near
        cosines = self._slot_cosines(word, near)
        if np.count_nonzero(cosines >= _SAME_SLOT) >= _CLASS_SIZE:
            return []
        return [at for at, cosine in zip(near, cosines, strict=True) if cosine >= _LIKE_SLOT]

    def _neighbours(self, word: int) -> list[tuple[int, float]]:
        ids, scores = self._search.search([word], self._stored.units[[word]], _NEIGHBOURS)
        return [each for each in zip(ids[0].tolist(), scores[0].tolist(), strict=True) if each[0] >= 0]

    def could_replace(self, word: str, other: str) -> bool:
        """Whether the corpus uses two words alike, and in the same places."""
        a, b, units = self._words.held(word), self._words.held(other), self._stored.units
        if a is None or b is None:
            return False
        return bool(min(units[a] @ units[b], self._slot_cosines(a, [b])[0]) >= _LIKE_SLOT)

    def _slot_cosines(self, word: int, others: list[int]) -> Floats:
        vectors, widths = self._usage
        slots = vectors[[word, *others], widths[0] : widths[0] + widths[1]] / np.float32(127)
        return slots[1:] @ slots[0]

    def _goes_with(self, word: int, other: int) -> bool:
        """Rivals, such as two brands or two colours, are used alike but are seldom found together."""
        stored = self._stored
        if stored.languages.is_grammar(stored.words[other]):
            return False
        if Nearby in stored.parts:
            return nearby_pmi(self._context, word, other) >= _LEAST_PMI
        # With no counts to go by, at least leave names alone.
        zipfs = stored.parts[Lexicon].zipfs
        return not stored.languages.of(stored.words[word]) or min(zipfs[word], zipfs[other]) >= FAMILIAR_ZIPF

    def taught(self, word: int) -> list[Link]:
        usage = self._usage
        if not usage.widths[2] or self._words.counts[word] >= _RARE:
            return []
        near = [at for at, _ in self._neighbours(word)]
        taught = usage.vectors[[word, *near], -usage.widths[2] :] / np.float32(127)
        cosines = (taught[1:] @ taught[0]).tolist()
        least = max(_LEAST_TEACHER_COSINE, max(cosines, default=0) - _TEACHER_MARGIN)
        found = [
            Link(at, round(cosine, 6), "teacher")
            for at, cosine in zip(near, cosines, strict=True)
            if cosine >= least
        ]
        return found[:_TEACHER_WORDS]

    @cached_property
    def _families(self) -> tuple[Ids, "memoryview[int]", "memoryview[int]"]:
        """The offered words by family, where each family starts, and each word's family."""
        families = self._stored.parts[Forms].families
        offered = np.flatnonzero(self._stored.parts[Lexicon].status == OFFERED)
        members = offered[np.argsort(families[offered], kind="stable")].astype(np.int32)
        starts = np.searchsorted(families[members], np.arange(len(families) + 1)).astype(np.int32)
        return members, starts.data, families.data
