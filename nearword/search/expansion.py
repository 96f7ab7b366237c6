"""Turns a search query into terms for a search engine."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

from nearword.choices import Match
from nearword.model.stored import StoredModel
from nearword.search.resolve import Resolved, Resolver
from nearword.text.tokenizer import Span

RELATED = 3
MIN_SCORE = 0.6
_RELATED_WEIGHT = 0.2  # of a related word with a cosine of 1, where the user's own term has 1
_KEYSTROKES = re.compile(r"""(?<!\w)[A-Za-z\[\]{};:'",.<>`~]++(?!\w)""")


@dataclass(frozen=True)
class Related:
    word: str
    weight: float  # a boost for the search engine
    score: float  # the cosine


@dataclass(frozen=True)
class Term:
    text: str  # query[start:end]
    start: int
    end: int
    match: Match | None  # None if the model has no vector for it
    resolved: str | None
    confidence: float | None
    related: list[Related]

    @classmethod
    def of(
        cls,
        query: str,
        span: Span,
        found: Resolved | None,
        neighbours: Iterable[tuple[str, float]],
        k: int,
        min_score: float,
    ) -> "Term":
        match, resolved, confidence = (
            (found.match, found.resolved, found.confidence) if found else (None,) * 3
        )
        related = [
            Related(word, round(_RELATED_WEIGHT * score, 4), score)
            for word, score in neighbours
            if score >= min_score and score > 0 and word not in (span.token, resolved)
        ]
        return cls(
            query[span.start : span.end], span.start, span.end, match, resolved, confidence, related[:k]
        )


def read_query(stored: StoredModel, resolver: Resolver, query: str) -> list[tuple[Span, Resolved | None]]:
    """Each term of the query, and what it stands for."""
    terms: list[tuple[Span, Resolved | None]] = []
    for span in stored.tokenizer.spans(query, stored.phrases):
        text = query[span.start : span.end]
        found = resolver.find(text, span.token, "auto")
        if found and found.match == "exact" and found.id is not None:
            found = resolver.usual_spelling(text, found.id) or found
        terms.append((span, found))
    # In the wrong layout some letters come out as punctuation, which has cut the word into pieces.
    for keys in _KEYSTROKES.finditer(query):
        first, last = (bisect_left(terms, at, key=lambda term: term[0].start) for at in keys.span())
        pieces = [span for span, _ in terms[first:last]]
        if keys[0].isalnum() or not pieces or pieces[-1].end > keys.end():
            continue
        if first and terms[first - 1][0].end > keys.start():
            continue
        ids = stored.words.find_all([piece.token for piece in pieces])
        if found := resolver.retyped(keys[0], int(ids.max()) if ids.min() >= 0 else None):
            terms[first:last] = [(Span(keys[0], *keys.span()), found)]
    return terms
