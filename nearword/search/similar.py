"""Lists a word's neighbours under the operator's lists: other words and forms apart, or by plain cosine."""

import sys
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import repeat
from operator import itemgetter, neg
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Counts, Doubles, Floats, Longs
from nearword.choices import Source
from nearword.jit import compiled
from nearword.model.index.search import Neighbours, exact_search
from nearword.model.parts import HIDDEN, Lexicon
from nearword.packing import first_rows
from nearword.search.lists import Lists
from nearword.search.lookup_tables import LookupTables
from nearword.search.neighbours import UNSEEN, UNSEEN_CODE
from nearword.search.related import rounded, unique
from nearword.search.resolve import Resolved
from nearword.text.letters import has_digit

Scored = tuple[str, float, Source]
_LONGEST_SEARCH = 4096
_CORPUS: Source = "corpus"
_SCORE = itemgetter(1)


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
        self._status, self._counts = self._stored.parts[Lexicon].status, tables.words.counts
        self._is_raw = self._stored.is_imported or self._stored.is_of_items

    def of(self, words: Sequence[Resolved], filters: Filters) -> list[Similar]:
        if not words:
            return []
        units = np.array([word.unit for word in words])
        is_raw = self._is_raw if filters.raw is None else filters.raw
        ids = [
            (UNSEEN_CODE if has_digit(word.word) else UNSEEN) if word.id is None else word.id
            for word in words
        ]

        def search(part: list[int], k: int) -> Neighbours:
            if is_raw:
                return self._nearest(units[part], k + 1, filters.min_count)
            return self._tables.search.search([ids[at] for at in part], units[part], k, filters.min_count)

        keys = [word.resolved or self._lists.key(word.word) for word in words]
        found = self.shown(search, keys, np.array(ids)[:, None], filters)
        return [self._finished(word, each, filters, is_raw) for word, each in zip(words, found, strict=True)]

    def shown(
        self,
        search: Callable[[list[int], int], Neighbours],
        words: list[str],
        left_out: NDArray[np.int64],
        filters: Filters,
    ) -> list[list[Scored]]:
        """The first k that may be shown for each word, but for its row of `left_out`.

        `search` is given places in `words`, and is asked for more if too few are left.
        """
        found: list[list[Scored]] = [[] for _ in words]
        waiting, k, stored = list(range(len(words))), filters.k, self._stored
        bounds = max(0, min(filters.min_count, sys.maxsize)), float(filters.min_score)
        while waiting:
            ids, scores, ends, has_more = _kept(
                *search(waiting, k), left_out[waiting], k, self._status, stored.counts, *bounds
            )
            every = list(zip(stored.words.take_all(ids), scores.tolist(), repeat(_CORPUS)))
            start, short = 0, []
            for at, end, is_cut in zip(waiting, ends.tolist(), has_more.tolist(), strict=True):
                found[at], start = every[start:end], end
                if self._lists.removes:
                    found[at] = [each for each in found[at] if self._lists.allows(words[at], each[0])]
                if is_cut and len(found[at]) < filters.k:
                    short.append(at)
            waiting, k = short if k < _LONGEST_SEARCH else [], 4 * k
        return [each[: filters.k] for each in found]

    def _nearest(self, units: Floats, k: int, min_count: int) -> Neighbours:
        stored = self._stored
        if min_count > stored.counts[stored.held - 1]:  # the words that are common enough come first
            size = bisect_right(self._counts, -min_count, key=neg)
            ids, scores = exact_search(first_rows(stored.units, size), units, k)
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
            if links := relations.forms(at, word.unit):
                forms = sorted(self._allowed(word, filters, links), key=_SCORE, reverse=True)
            # What shoppers clicked for a word is better evidence than how the corpus uses it.
            if clicked := relations.clicked(at):
                top = results[0][1] if results else 0
                first += self._allowed(
                    word, filters, [link._replace(score=max(link.score, top)) for link in clicked]
                )
            if taught := relations.taught(at):
                texts = stored.words.take([link.id for link in taught])
                results = [
                    (text, score, "teacher" if text in texts else source) for text, score, source in results
                ]
        if first:
            first = unique(first, lambda each: lists.key(each[0]))
            listed = {lists.key(text) for text, _, _ in first}
            results = sorted(
                first + [each for each in results if each[0] not in listed], key=_SCORE, reverse=True
            )
        return Similar(results[: filters.k], forms[: filters.k])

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
    return rounded(float(a @ b))


@compiled()
def _kept(
    ids: Longs,
    scores: Floats,
    left_out: Longs,
    k: int,
    status: NDArray[np.int8],
    counts: Counts,
    min_count: int,
    min_score: float,
) -> tuple[Longs, Doubles, Longs, NDArray[np.bool_]]:
    """The ids and rounded scores that pass, each row's end among them, and whether its search could go on."""
    kept, values, size = np.empty(ids.size, np.int64), np.empty(ids.size), 0
    ends, has_more = np.empty(len(ids), np.int64), np.zeros(len(ids), np.bool_)
    for row in range(len(ids)):
        for at, word in enumerate(ids[row]):
            score = np.rint(scores[row, at] * 1e6) / 1e6
            if word < 0 or not score >= min_score:
                break
            has_more[row] = at + 1 == ids.shape[1] >= k
            if status[word] != HIDDEN and counts[word] >= min_count and word not in left_out[row]:
                kept[size], values[size], size = word, score, size + 1
        ends[row] = size
    return kept[:size], values[:size], ends, has_more
