"""Lists a word's neighbours under the operator's lists: other words and forms apart, or by plain cosine."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from operator import neg
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.choices import Source
from nearword.embeddings import Floats
from nearword.jit import compiled
from nearword.model.index.search import Neighbours, exact_search
from nearword.model.parts import HIDDEN
from nearword.search.lists import Lists
from nearword.search.lookup_tables import LookupTables
from nearword.search.neighbours import UNSEEN, UNSEEN_CODE
from nearword.search.resolve import Resolved
from nearword.text.letters import has_digit

Scored = tuple[str, float, Source]
_LONGEST_SEARCH = 4096


class Filters(NamedTuple):
    k: int = 10
    raw: bool | None = None  # None lets the model decide
    min_count: int = 0
    min_score: float = -np.inf


class Similar(NamedTuple):
    results: list[Scored]
    forms: list[Scored]


class SimilarWords:
    def __init__(self, tables: LookupTables, lists: Lists) -> None:
        self._tables, self._lists, self._stored = tables, lists, tables.words.stored
        self._status, self._counts = tables.words.status, tables.words.counts
        self._is_raw = self._stored.is_imported or self._stored.is_of_items

    def of(self, words: Sequence[Resolved], filters: Filters) -> list[Similar]:
        if not words:
            return []
        units, is_raw = (
            np.array([word.unit for word in words]),
            self._is_raw if filters.raw is None else filters.raw,
        )
        ids = [
            (UNSEEN_CODE if has_digit(word.word) else UNSEEN) if word.id is None else word.id
            for word in words
        ]

        def search(part: list[int], k: int) -> Neighbours:
            if is_raw:
                return self._nearest(units[part], k + 1, filters.min_count)
            return self._tables.search.search([ids[at] for at in part], units[part], k, filters.min_count)

        found = self.shown(
            search,
            [
                (word.resolved or self._lists.key(word.word), [at])
                for word, at in zip(words, ids, strict=True)
            ],
            filters,
        )
        return [self._finished(word, each, filters, is_raw) for word, each in zip(words, found, strict=True)]

    def shown(
        self,
        search: Callable[[list[int], int], Neighbours],
        asked: list[tuple[str, list[int]]],
        filters: Filters,
    ) -> list[list[Scored]]:
        """For each word and the ids to leave out, the first k that may be shown.

        It searches again if need be.
        """
        found: list[list[Scored]] = [[] for _ in asked]
        waiting, k, status, counts = list(range(len(asked))), filters.k, self._status, self._counts
        while waiting:
            ids, scores = search(waiting, k)
            short = []
            for at, row, values in zip(waiting, ids.tolist(), rounded(scores).tolist(), strict=True):
                word, left_out = asked[at]
                kept = [
                    (other, score)
                    for other, score in zip(row, values, strict=True)
                    if other >= 0 and status[other] != HIDDEN and counts[other] >= filters.min_count
                    and score >= filters.min_score and other not in left_out
                ]  # fmt: skip
                texts = self._stored.words.take([other for other, _ in kept])
                found[at] = [(text, score, "corpus") for text, (_, score) in zip(texts, kept, strict=True)]
                if self._lists.removes:
                    found[at] = [each for each in found[at] if self._lists.allows(word, each[0])]
                if (
                    len(found[at]) < filters.k
                    and k <= len(row)
                    and row[-1] >= 0
                    and values[-1] >= filters.min_score
                ):
                    short.append(at)
            waiting, k = short if k < _LONGEST_SEARCH else [], 4 * k
        return [each[: filters.k] for each in found]

    def _nearest(self, units: Floats, k: int, min_count: int) -> Neighbours:
        stored = self._stored
        if min_count > stored.counts[stored.held - 1]:  # the words that are common enough come first
            size = bisect_right(self._counts, -min_count, key=neg)
            ids, scores = exact_search(stored.units[:size], units, k)
        else:
            ids, scores = stored.index.search(units, k)
        return ids, np.minimum(scores, np.float32(1))

    def _finished(self, word: Resolved, results: list[Scored], filters: Filters, is_raw: bool) -> Similar:
        stored, lists, at = self._stored, self._lists, word.id
        first: list[Scored] = []
        if word.match == "corrected" and word.resolved and at is not None:
            first.append((word.resolved, cosine(word.unit, stored.units[at]) if is_raw else 1.0, "spelling"))
        if is_raw:
            return Similar((first + results)[: filters.k], [])
        if word.near is not None and results:
            score = max(results[0][1], cosine(word.unit, stored.units[word.near]))
            first += self._allowed(word, filters, [(word.near, score, "spelling")])
        if lists.accepted:
            terms = dict.fromkeys([lists.key(word.word), word.resolved or ""])
            first += [(other, 1.0, "accept") for term in terms for other in lists.accepted.get(term, ())]
        forms: list[Scored] = []
        if at is not None:
            relations = self._tables.relations
            ids = relations.forms(at)[: filters.k]
            forms = self._allowed(
                word, filters, [(other, cosine(word.unit, stored.units[other]), "forms") for other in ids]
            )
            # What shoppers clicked for a word is better evidence than how the corpus uses it.
            top = results[0][1] if results else 0
            clicked = [link._replace(score=max(link.score, top)) for link in relations.clicked(at)]
            first += self._allowed(word, filters, clicked)
            if taught := relations.taught(at):
                texts = stored.words.take([link.id for link in taught])
                results = [
                    (text, score, "teacher" if text in texts else source) for text, score, source in results
                ]
        if first:
            listed = {lists.key(text) for text, _, _ in first}
            first = list({lists.key(each[0]): each for each in reversed(first)}.values())[::-1]
            results = sorted(
                first + [each for each in results if each[0] not in listed], key=lambda each: -each[1]
            )
        return Similar(results[: filters.k], sorted(forms, key=lambda each: -each[1]))

    def _allowed(
        self, word: Resolved, filters: Filters, links: Sequence[tuple[int, float, Source]]
    ) -> list[Scored]:
        return [
            (text, score, source)
            for at, score, source in links
            if score >= filters.min_score and self._counts[at] >= filters.min_count
            and self._lists.allows(word.resolved or "", text := self._stored.words[at])
        ]  # fmt: skip


def cosine(a: Floats, b: Floats) -> float:
    return round(max(-1.0, min(1.0, float(a @ b))), 6)


@compiled()
def rounded(scores: Floats) -> NDArray[np.float64]:
    """To six places. Python's `round` would take a tenth of a lookup's time."""
    return np.rint(scores * 1e6) / 1e6
