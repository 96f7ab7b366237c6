"""Chooses the pairs of words that a search engine should treat as one."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Literal

import numpy as np

from nearword.model.stored import StoredModel
from nearword.search.resolve import Resolver
from nearword.text.letters import fold
from nearword.text.stems import SHORTEST_STEM

Kind = Literal["misspellings", "forms", "related"]
Pairs = Iterable[tuple[str, str]]
Rules = dict[str, list[str]]  # a query's word, and the words to search for as well

_WORDS = 200_000  # rules are made among the commonest only
_NEIGHBOURS = 20
_BATCH = 1024


@dataclass(frozen=True)
class Selection:
    kind: Collection[Kind] = ("misspellings", "forms")
    min_score: float = 0.6
    min_count: int = 1
    mutual: bool = True
    k: int = 5
    limit: int = 50_000


def choose_rules(
    stored: StoredModel,
    resolver: Resolver,
    selection: Selection,
    accept: Pairs = (),
    reject: Pairs = (),
    usable: Callable[[str], bool] = bool,
) -> Rules:
    """The accepted rules, then those of the commonest words. A pair is rejected in both directions."""

    def token(word: str) -> str:
        return " ".join(stored.tokenizer.split(word)) or word

    rejected = {frozenset(map(token, pair)) for pair in reject}
    rules: Rules = {}
    for word, other in accept:
        if frozenset((token(word), token(other))) not in rejected:
            rules.setdefault(word, []).append(other)
    accepted = {token(word): word for word in rules}
    for word, others in _proposals(stored, resolver, selection):
        if len(rules) >= selection.limit:
            break
        kept = (other for other in others if usable(other) and frozenset((word, other)) not in rejected)
        if usable(word) and (chosen := list(islice(kept, selection.k))):
            rules.setdefault(accepted.get(word, word), []).extend(chosen)
    return dict(islice(rules.items(), selection.limit))


def _proposals(
    stored: StoredModel, resolver: Resolver, selection: Selection
) -> Iterator[tuple[str, list[str]]]:
    """Each word, the commonest first, with the words that it could lead to, the nearest first."""
    words = stored.words[: int(np.count_nonzero(stored.counts[:_WORDS] >= selection.min_count))]
    folded = list(map(fold, words))
    stems = np.array([word[:SHORTEST_STEM] for word in folded])

    @cache
    def correction(at: int) -> int | None:
        found = resolver.usual_spelling(words[at], at)
        return found and found.id

    @cache
    def batch(number: int) -> list[list[int]]:
        own = np.arange(number * _BATCH, min((number + 1) * _BATCH, len(words)))
        ids, scores = stored.index.search(stored.units[own], _NEIGHBOURS + 1)
        usable = (scores >= selection.min_score) & (scores > 0) & (ids < len(words)) & (ids != own[:, None])
        if "related" not in selection.kind:
            usable &= stems[ids.clip(max=len(words) - 1)] == stems[own, None]
        return [row[kept].tolist() for row, kept in zip(ids, usable, strict=True)]

    def nearest(at: int) -> list[int]:
        return batch(at // _BATCH)[at % _BATCH]

    def is_wanted(at: int, other: int) -> bool:
        kind = "forms" if resolver.forms.are_forms(folded[at], folded[other]) else "related"
        return (
            kind in selection.kind
            and correction(other) is None
            and (not selection.mutual or at in nearest(other))
        )

    for at, word in enumerate(words):
        if (meant := correction(at)) is not None:
            close = stored.units[at] @ stored.units[meant] >= selection.min_score
            yield word, [words[meant]] if close and "misspellings" in selection.kind else []
        elif set(selection.kind) - {"misspellings"}:
            yield word, [words[other] for other in nearest(at) if is_wanted(at, other)]
