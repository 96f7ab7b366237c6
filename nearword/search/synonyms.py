"""Chooses the pairs of words that a search engine should treat as one."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from nearword.arrays import Ids
from nearword.choices import RuleKind, Source, check_choice
from nearword.errors import InvalidInput
from nearword.linalg import pair_products
from nearword.model.parts import OFFERED, ClickSynonyms, Lexicon
from nearword.model.stored import StoredModel
from nearword.packing import codes_and_steps, steps_of
from nearword.search.lists import Lists
from nearword.search.neighbours import NeighbourSearch
from nearword.text.forms import Forms
from nearword.text.letters import fold

_RELATED_WORDS = 50_000  # only the commonest get related words
_NEIGHBOURS = 20
_BATCH = 1024
# Short words are often two words spelt alike, as `arms` is.
_LEAST_CLOSENESS, _LEAST_CLOSENESS_IF_SHORT, _SHORT = 0.45, 0.55, 4
_FEWEST_QUERIES = 3


@dataclass(frozen=True)
class Selection:
    kind: Collection[RuleKind] = ("misspellings", "forms", "clicks")
    min_score: float = 0.6
    min_count: int = 1
    mutual: bool = True
    k: int = 5
    limit: int = 10_000  # as many as a set holds in Elasticsearch's synonyms API

    def __post_init__(self) -> None:
        for kind in [self.kind] if isinstance(self.kind, str) else self.kind:
            check_choice("kind", kind, RuleKind)
        if min(self.k, self.limit) < 1 or not self.min_score <= 1:
            raise InvalidInput(
                "invalid_request", "`k` and `limit` must be at least 1, and `min_score` at most 1."
            )


class Pair(NamedTuple):
    """A query's word, and a word to search for as well."""

    word: str
    synonym: str
    kind: str  # a RuleKind, or `accepted`
    score: float
    word_count: int
    synonym_count: int
    source: Source


class _Proposed(NamedTuple):
    word: int
    other: int
    kind: RuleKind
    score: float
    source: Source


class Proposals:
    """What a version proposes, whatever the lists say. Each kind is worked out once."""

    def __init__(self, stored: StoredModel, search: NeighbourSearch) -> None:
        self.stored, self._search = stored, search
        self._is_offered = stored.parts[Lexicon].status == OFFERED
        self._neighbours: list[Ids] = []

    def of(self, selection: Selection, cancelled: Callable[[], bool]) -> list[_Proposed]:
        """The commonest words first.

        Before them go shoppers' words and misspellings, which no stemmer finds.
        """
        found = [each for each in self._usual if each.kind in selection.kind]
        if "related" in selection.kind:
            found += self._related(selection.mutual, cancelled)
        first = {each.word for each in found if each.kind in ("clicks", "misspellings")}
        return sorted(found, key=lambda each: (each.word not in first, each.word, -each.score))

    @cached_property
    def _usual(self) -> list[_Proposed]:
        parts, words = self.stored.parts, self.stored.words
        forms = parts[Forms]
        sure = np.flatnonzero(
            (forms.closeness >= _LEAST_CLOSENESS) & self._is_offered[forms.pairs].all(axis=1)
        )
        spelt = zip(
            *(words.take(side) for side in forms.pairs[sure].T.tolist()), forms.closeness[sure], strict=True
        )
        is_safe = [
            (a + b).isalpha()
            and (close >= _LEAST_CLOSENESS_IF_SHORT or min(len(fold(a)), len(fold(b))) > _SHORT)
            for a, b, close in spelt
        ]
        pairs, misspellings = forms.pairs[sure[np.array(is_safe, bool)]], parts[Lexicon].misspellings
        pairs = np.vstack([pairs, pairs[:, ::-1]])
        is_homonym = np.fromiter(
            map(self.stored.languages.is_homonym, words.take(pairs[:, 0].tolist())), bool
        )
        found = self._by_cosine(pairs[~is_homonym], "forms", "forms")
        found += self._by_cosine(
            misspellings[self._is_offered[misspellings[:, 1]]], "misspellings", "spelling"
        )
        if clicks := parts.get(ClickSynonyms):
            rows = zip(clicks.pairs.tolist(), clicks.scores.tolist(), clicks.queries.tolist(), strict=True)
            found += [
                _Proposed(word, other, "clicks", round(score, 4), "clicks")
                for (word, other), score, queries in rows
                if queries >= _FEWEST_QUERIES
            ]
        return found

    def _related(self, mutual: bool, cancelled: Callable[[], bool]) -> list[_Proposed]:
        stored, size = self.stored, min(self.stored.held, _RELATED_WORDS)
        blocks = self._neighbours.copy()
        while (start := len(blocks) * _BATCH) < size:
            if cancelled():
                return []
            ids = range(start, min(start + _BATCH, size))
            blocks.append(
                self._search.search(ids, stored.units[start : ids.stop], _NEIGHBOURS)[0].astype(np.int32)
            )
            self._neighbours = blocks.copy()
        nearest, families = np.vstack(blocks), stored.parts[Forms].families
        words, places = np.nonzero((nearest >= 0) & (nearest < size) & self._is_offered[:size, None])
        others = nearest[words, places]
        kept = (nearest[others] == families[words, None]).any(axis=1) if mutual else slice(None)
        return self._by_cosine(np.column_stack([words, others])[kept], "related", "corpus")

    def _by_cosine(self, pairs: Ids, kind: RuleKind, source: Source) -> list[_Proposed]:
        units = self.stored.units
        products = pair_products(codes_and_steps(units)[0], pairs.astype(np.int32))
        cosines = (products * steps_of(units, pairs).prod(axis=1)).clip(max=1).tolist()
        return [
            _Proposed(word, other, kind, round(cosine, 4), source)
            for (word, other), cosine in zip(pairs.tolist(), cosines, strict=True)
        ]


def any_word(word: str) -> bool:
    return True


def choose_pairs(
    proposals: Proposals,
    lists: Lists,
    selection: Selection,
    usable: Callable[[str], bool],
    cancelled: Callable[[], bool],
) -> list[Pair]:
    """The operator's pairs, then the model's, with each word's together.

    `usable` may refuse the model's words.
    """
    rules: dict[str, list[Pair]] = {}
    for pair in _listed(proposals.stored, lists):
        rules.setdefault(lists.key(pair.word), []).append(pair)
    for _, group in groupby(proposals.of(selection, cancelled), lambda each: each.word):
        if len(rules) >= selection.limit:
            break
        for pair in islice(_wanted(proposals.stored, lists, selection, usable, group), selection.k):
            same = rules.setdefault(pair.word, [])
            if all(lists.key(other.synonym) != pair.synonym for other in same if other.source == "accept"):
                same.append(pair._replace(word=same[0].word) if same else pair)
    return [pair for pairs in islice(rules.values(), selection.limit) for pair in pairs]


def _listed(stored: StoredModel, lists: Lists) -> Iterator[Pair]:
    def count(term: str) -> int:
        at = stored.words.find(lists.key(term))
        return 0 if at is None else int(stored.counts[at])

    pairs = [(lists.as_written[key], other) for key, others in lists.accepted.items() for other in others]
    for word, other in [*pairs, *lists.corrections.items()]:
        yield Pair(word, other, "accepted", 1.0, count(word), count(other), "accept")


def _wanted(
    stored: StoredModel,
    lists: Lists,
    selection: Selection,
    usable: Callable[[str], bool],
    proposed: Iterator[_Proposed],
) -> Iterator[Pair]:
    for at, other, kind, score, source in proposed:
        (word, synonym), counts = (
            stored.words.take((at, other)),
            (int(stored.counts[at]), int(stored.counts[other])),
        )
        is_strong = kind == "clicks" or (score >= selection.min_score and min(counts) >= selection.min_count)
        is_overruled = word in lists.corrections or (kind == "misspellings" and word in lists.protected)
        is_shown = (
            word not in lists.blocked and lists.allows(word, synonym) and usable(word) and usable(synonym)
        )
        if is_strong and is_shown and not is_overruled:
            yield Pair(word, synonym, kind, score, *counts, source)
