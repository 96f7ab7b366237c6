"""Learns shoppers' words for the catalogue's from what they clicked.

When the clicked documents lack a query's word, and hold one other word in query after query, that is the
catalogue's word for it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from nearword.search.building.log_statistics import Synonym

Stems = frozenset[str]

_FEWEST_QUERIES = 2
_LEAST_MISSING = 0.45  # the share of a word's clicks on documents that lack it
_LEAST_SHARE = 0.45  # of those, that hold the synonym
_LEAST_ASKED = 0.4  # of the clicks on documents with the synonym, that asked for it by either word
_MOST_TOGETHER = 0.5  # documents that hold the word hold the synonym at most this often, against the others
_MOST_SYNONYMS, _RUNNER_UP = 2, 0.8
_PRIOR_QUERIES, _USUALLY_HELD, _SELDOM_HELD, _LEAST_WEIGHT = 3, 0.7, 0.4, 0.3


@dataclass
class _Evidence:
    """For one stem. Each different query has one vote, which its clicks share."""

    queries: int = 0
    missing: float = 0
    clicked: float = 0  # on documents that hold it, whatever the query
    instead: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    beside: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    witnesses: Counter[str] = field(default_factory=Counter)


def learn_from_clicks(
    clicks: Iterable[tuple[Stems, Mapping[Stems, float]]], may_pair: Callable[[str, str], bool]
) -> tuple[list[Synonym], dict[str, float]]:
    """Synonyms, and the weights of the words that clicked documents seldom hold, by stem.

    Args:
        clicks: Each different query, with how often each document was clicked.
        may_pair: Whether a stem may have another as its synonym.
    """
    evidence = defaultdict[str, _Evidence](_Evidence)
    for query, documents in clicks:
        total = sum(documents.values())
        for document, count in documents.items():
            for stem in document:
                evidence[stem].clicked += count / total
        for stem in query:
            found, instead = evidence[stem], defaultdict[str, float](float)
            found.queries += 1
            for document, count in documents.items():
                found.missing += (stem not in document) * count / total
                for other in document - query:
                    (found.beside if stem in document else instead)[other] += count / total
            for other, share in instead.items():
                found.instead[other] += share
            found.witnesses.update(other for other, share in instead.items() if share >= _LEAST_SHARE / 2)

    synonyms, weights = [], {}
    for stem, found in evidence.items():
        ranked = sorted(
            (each for each in _synonyms(stem, evidence) if may_pair(stem, each[1].other)), reverse=True
        )
        own = [synonym for worth, synonym in ranked[:_MOST_SYNONYMS] if worth >= _RUNNER_UP * ranked[0][0]]
        synonyms += own
        held = found.queries - found.missing * (1 - max((each.score for each in own), default=0))
        share = (held + _PRIOR_QUERIES * _USUALLY_HELD) / (found.queries + _PRIOR_QUERIES)
        if found.queries:
            weights[stem] = min(1, max(_LEAST_WEIGHT, share / _SELDOM_HELD))
    return synonyms, weights


def _synonyms(stem: str, evidence: Mapping[str, _Evidence]) -> Iterator[tuple[float, Synonym]]:
    found = evidence[stem]
    for other, queries in found.witnesses.items() if found.missing >= _LEAST_MISSING * found.queries else ():
        share, theirs = found.instead[other] / (found.missing + 0.5), evidence[other]
        asked = (found.instead[other] + theirs.queries - theirs.missing) / (theirs.clicked + 1)
        together = found.beside[other] / (found.queries - found.missing + 0.5)
        if (
            queries >= _FEWEST_QUERIES
            and share >= _LEAST_SHARE
            and asked >= _LEAST_ASKED
            and together <= _MOST_TOGETHER * share
        ):
            yield share * asked, Synonym(stem, other, share, queries)
