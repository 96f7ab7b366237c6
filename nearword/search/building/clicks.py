"""Learns shoppers' words for the catalogue's from what they clicked.

When the clicked documents lack a query's word, and hold one other word in query after query, that is the
catalogue's word for it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from nearword.search.building.shoppers import Synonym

Stems = frozenset[str]

_FEWEST_QUERIES = 2
_LEAST_MISSING = 0.25  # the share of a word's clicks on documents that lack it
_LEAST_SHARE = 0.45  # of those, that hold the synonym
_LEAST_LIFT = 8
_MOST_SYNONYMS, _RUNNER_UP = 2, 0.8
_PRIOR_QUERIES, _USUALLY_HELD, _LEAST_WEIGHT = 2, 0.75, 0.3


@dataclass
class _Evidence:
    """For one stem. Each different query has one vote, which its clicks share."""

    queries: int = 0
    missing: float = 0
    instead: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    witnesses: Counter[str] = field(default_factory=Counter)


def learn_from_clicks(
    clicks: Iterable[tuple[Stems, Mapping[Stems, float]]],
    share_of: Callable[[str], float],
    may_pair: Callable[[str], bool],
) -> tuple[list[Synonym], dict[str, float]]:
    """Synonyms and weights, by stem.

    Args:
        clicks: Each different query, with how often each document was clicked.
        share_of: The share of all the documents that hold a stem.
        may_pair: Whether a stem may be, or have, a synonym.
    """
    evidence = defaultdict[str, _Evidence](_Evidence)
    for query, documents in clicks:
        total = sum(documents.values())
        for stem in query:
            found, instead = evidence[stem], defaultdict[str, float](float)
            found.queries += 1
            for document, count in documents.items():
                if stem not in document:
                    found.missing += count / total
                    for other in document - query if may_pair(stem) else ():
                        instead[other] += count / total
            for other, share in instead.items():
                found.instead[other] += share
            found.witnesses.update(other for other, share in instead.items() if share >= _LEAST_SHARE / 2)

    synonyms, weights = [], {}
    for stem, found in evidence.items():
        own = (
            _synonyms(stem, found, share_of, may_pair)
            if found.missing >= _LEAST_MISSING * found.queries
            else []
        )
        synonyms += own
        held = found.queries - found.missing * (1 - max((each.score for each in own), default=0))
        share = (held + _PRIOR_QUERIES * _USUALLY_HELD) / (found.queries + _PRIOR_QUERIES)
        weights[stem] = max(_LEAST_WEIGHT, share / _USUALLY_HELD)
    return synonyms, weights


def _synonyms(
    stem: str, found: _Evidence, share_of: Callable[[str], float], may_pair: Callable[[str], bool]
) -> list[Synonym]:
    ranked = []
    for other, queries in found.witnesses.items():
        share = found.instead[other] / (found.missing + 0.5)
        if (
            queries >= _FEWEST_QUERIES
            and share >= _LEAST_SHARE
            and may_pair(other)
            and share >= _LEAST_LIFT * share_of(other)
        ):
            ranked.append((share * math.log(share / share_of(other)), Synonym(stem, other, share, queries)))
    ranked.sort(reverse=True)
    return [synonym for worth, synonym in ranked[:_MOST_SYNONYMS] if worth >= _RUNNER_UP * ranked[0][0]]
