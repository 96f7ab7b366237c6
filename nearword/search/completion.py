"""Words and logged queries that go on from what has been typed so far."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.jit import compiled
from nearword.model.parts import OFFERED, Lexicon, QueryLog
from nearword.search.correction.context import Context, nearby_pmi, pmi
from nearword.search.correction.corrector import Corrector
from nearword.search.lists import Lists
from nearword.search.words import Words
from nearword.text.letters import Letters, Spellings, encode, fold, has_digit

_WORDS = 100_000
_CANDIDATES = 60  # beyond k, for the earlier words to choose among
_SLIP = 6.0  # what one costs, as a log
_LOGGED = 4.0  # what being a whole query is worth
_SHORTEST_SLIPPED = 4


class Completion(NamedTuple):
    text: str
    score: float  # its share among those that were found


class Prefixes:
    def __init__(self, words: Words) -> None:
        self._stored = words.stored

    @cached_property
    def words(self) -> tuple[NDArray[np.intp], Spellings]:
        ids = np.flatnonzero(self._stored.parts[Lexicon].status == OFFERED)[:_WORDS]
        return ids, Spellings.of(self._stored.words.take(ids.tolist()))

    @cached_property
    def queries(self) -> Spellings:
        log = self._stored.parts.get(QueryLog)
        return Spellings.of(log.queries[:] if log else [])


def complete(
    query: str, k: int, words: Words, prefixes: Prefixes, context: Context, corrector: Corrector, lists: Lists
) -> list[Completion]:
    stored, spans = words.stored, words.stored.tokenizer.spans(query)
    if not spans:
        return []
    last = spans[-1] if spans[-1].end == len(query) else None
    before = corrector.paths(query[: last.start] if last else query)[0]
    head, company = (
        " ".join(stored.tokenizer.split(before.text)),
        [at for edge in before.edges for at in edge.reading.ids],
    )
    prefix, scores = last.token if last else "", dict[str, float]()

    if log := stored.parts.get(QueryLog):
        searches = log.counts.sum()
        for at, slips in _prefix_matches(prefixes.queries, f"{head} {prefix}".lstrip(), k + _CANDIDATES):
            scores[log.queries[at]] = _LOGGED + math.log(log.counts[at] / searches) - _SLIP * slips
    ids, spellings = prefixes.words
    found = (
        [(int(ids[at]), slips) for at, slips in _prefix_matches(spellings, prefix, k + _CANDIDATES)]
        if prefix
        else []
    )
    if company and 0 <= company[-1] < len(context.adjacent.shares):
        following = context.adjacent.seconds[
            slice(*context.adjacent.starts[company[-1] : company[-1] + 2])
        ].tolist()
        found += [
            (at, 0)
            for at in following[:2000]
            if words.status[at] == OFFERED and stored.words[at].startswith(prefix)
        ]
    for at, slips in found:
        score = math.log(words.counts[at] / stored.total_count) - _SLIP * slips
        if company:
            score += pmi(context.adjacent, company[-1], at) - 3 * (at in company)
            score += sum(nearby_pmi(context, other, at) for other in company[-4:] if other >= 0) / 2
        text = f"{head} {stored.words[at]}".lstrip()
        scores[text] = max(score, scores.get(text, -math.inf))
    best = sorted(lists.allowed(prefix, scores), key=lambda text: -scores[text])
    total = sum(math.exp(scores[text] - scores[best[0]]) for text in best)
    return [Completion(text, round(math.exp(scores[text] - scores[best[0]]) / total, 6)) for text in best[:k]]


def _prefix_matches(table: Spellings, prefix: str, most: int) -> list[list[int]]:
    typed = encode(fold(prefix))
    may_slip = len(typed) >= _SHORTEST_SLIPPED and not has_digit(prefix)
    return _scan(*table, typed, may_slip, most).tolist()


@compiled()
def _scan(
    letters: Letters, ends: NDArray[np.int64], typed: Letters, may_slip: bool, most: int
) -> NDArray[np.int64]:
    """Rows of a place and its number of slips, for the first texts that begin so."""
    found, count, exact, start = np.empty((2 * most, 2), np.int64), 0, 0, 0
    for at, end in enumerate(ends):
        same = 0
        while same < len(typed) and start + same < end and letters[start + same] == typed[same]:
            same += 1
        is_exact = same == len(typed)
        if is_exact or (
            may_slip and count - exact < most and _one_slip(letters[start + same : end], typed[same:])
        ):
            found[count, 0], found[count, 1] = at, not is_exact
            count, exact = count + 1, exact + is_exact
            if exact == most:
                break
        start = end + 1
    return found[:count]


@njit(inline="always")
def _one_slip(text: Letters, typed: Letters) -> bool:
    """Whether the text begins as typed, but for the first letter."""
    swapped = len(text) > 1 and len(typed) > 1 and text[0] == typed[1] and text[1] == typed[0]
    return (
        _begins(text, 1, typed, 1)
        or _begins(text, 0, typed, 1)
        or _begins(text, 1, typed, 0)
        or (swapped and _begins(text, 2, typed, 2))
    )


@njit(inline="always")
def _begins(text: Letters, at: int, typed: Letters, typed_at: int) -> bool:
    while typed_at < len(typed) and at < len(text) and text[at] == typed[typed_at]:
        at, typed_at = at + 1, typed_at + 1
    return typed_at == len(typed)
