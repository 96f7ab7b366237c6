"""Chooses the likeliest readings of a whole query."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nearword.arrays import Doubles
from nearword.search.correction.context import FEATURES, Context, best_paths, fits_better
from nearword.search.correction.readings import Reading, Readings, fitted_weights
from nearword.search.lists import Lists
from nearword.search.resolve import Resolver
from nearword.search.words import Words
from nearword.text.tokenizer import Span

_KEYSTROKES = re.compile(r"""(?<!\w)[A-Za-z\[\]{};:'",.<>`~]++(?!\w)""")
_HOPELESS = -14  # no company makes up for such odds


class Edge(NamedTuple):
    """A reading of one or more of the query's tokens."""

    first: int
    end: int
    span: Span  # of all those tokens
    reading: Reading


class Correction(NamedTuple):
    text: str
    probability: float
    edges: list[Edge]
    context: Doubles | None = None  # its FEATURES


class Corrector:
    def __init__(
        self, words: Words, readings: Readings, context: Context, lists: Lists, resolver: Resolver
    ) -> None:
        self._words, self._readings, self._context = words, readings, context
        self._lists, self._resolver = lists, resolver
        self.weights = np.array([fitted_weights()[name] for name in FEATURES])

    def paths(self, query: str) -> list[Correction]:
        """The likeliest first, each with its own text."""
        edges = self.edges(query)
        if len(edges) == len({edge.first for edge in edges}) and all(
            a.end == b.first for a, b in pairwise(edges)
        ):
            return [Correction(_rewritten(query, edges), 1, edges)]
        ids = [edge.reading.stand_in or at for edge in edges for at in edge.reading.ids]
        ends = np.cumsum([len(edge.reading.ids) for edge in edges]).tolist()
        table = np.array([(edge.first, edge.end, end) for edge, end in zip(edges, ends, strict=True)])
        scores = np.array([edge.reading.score for edge in edges], np.float64)
        steps, totals, features = best_paths(
            self._context, self.weights, table, scores, np.array(ids, np.int64)
        )

        chances = np.exp(totals - totals[0]).tolist()
        total_chance, found = sum(chances), dict[str, Correction]()
        for path, chance, context in zip(steps.tolist(), chances, features, strict=True):
            chosen, probability = [edges[at] for at in reversed(path) if at >= 0], chance / total_chance
            if same := found.get(text := _rewritten(query, chosen)):
                found[text] = same._replace(probability=same.probability + probability)
            else:
                found[text] = Correction(text, probability, chosen, context)
        return sorted(found.values(), key=lambda path: -path.probability)

    def as_typed(self, query: str) -> Correction:
        """With no correction but the operator's."""
        edges, at = [], 0
        for edge in self.edges(query):
            if edge.first == at:
                is_guessed = edge.reading.text is not None and edge.span.token not in self._lists.corrections
                edges.append(
                    edge._replace(reading=self._readings.kept(edge.span.token)) if is_guessed else edge
                )
                at = edge.end
        return Correction(_rewritten(query, edges), 0, edges)

    def edges(self, query: str) -> list[Edge]:
        """Sorted by their first token."""
        spans, edges, at = self._words.spans(query), list[Edge](), 0
        fixed = {edge.first: edge for edge in self._listed(query, spans)}
        for edge in self._retyped(query, spans) if self._words.speller.may_be_retyped(query) else ():
            if not any(other.first < edge.end and edge.first < other.end for other in fixed.values()):
                fixed[edge.first] = edge
        while at < len(spans):
            if at in fixed:
                edges.append(fixed[at])
                at = fixed[at].end
                continue
            span = spans[at]
            edges += (Edge(at, at + 1, span, reading) for reading in self._readings.of_token(span.token))
            if at + 1 < len(spans) and at + 1 not in fixed and query[span.end : spans[at + 1].start] == " ":
                for reading in self._readings.of_pair(span.token, spans[at + 1].token):
                    edges.append(Edge(at, at + 2, _joined(spans[at : at + 2]), reading))
            at += 1
        edges = [edge for edge in edges if self._is_possible(edge)]
        if not any(edge.reading.needs_context for edge in edges):
            return edges
        # The typed words, and the likeliest reading of each that the corpus lacks.
        company = [(-1, -1)] * len(spans)
        for first, end, _, reading in edges:
            if end == first + 1 and company[first][0] < 0 and reading.ids and not reading.needs_context:
                company[first] = reading.stand_in or reading.ids[0], reading.stand_in or reading.ids[-1]
        table = np.array(company, np.int64)
        return [
            edge
            for edge in edges
            if not edge.reading.needs_context
            or fits_better(self._context, table, edge.first, *edge.reading.ids)
        ]

    def _is_possible(self, edge: Edge) -> bool:
        text, score = edge.reading.text, edge.reading.score
        return text is None or (
            score > _HOPELESS
            and (edge.span.token in self._lists.corrections or self._lists.allows(edge.span.token, text))
        )

    def _listed(self, query: str, spans: list[Span]) -> Iterator[Edge]:
        """The longest terms that the operator protects, accepts or corrects."""
        lists, at = self._lists, 0
        while lists.longest and at < len(spans):
            for end in range(min(len(spans), at + lists.longest), at, -1):
                span = _joined(spans[at:end])
                if (meant := lists.corrections.get(span.token)) is not None:
                    yield Edge(at, end, span, self._readings.certain(meant, lists.key(meant).split()))
                elif span.token in lists.protected:
                    yield Edge(at, end, span, self._readings.kept(span.token))
                else:
                    continue
                at = end - 1
                break
            at += 1

    def _retyped(self, query: str, spans: list[Span]) -> Iterator[Edge]:
        """Words in the wrong keyboard layout, where some letters come out as punctuation."""
        stretches = [keys.span() for keys in _KEYSTROKES.finditer(query)]
        starts = [span.start for span in spans]
        for start, end in [*stretches, *(span[1:] for span in spans if not span.token.isascii())]:
            first, last = bisect_left(starts, start), bisect_left(starts, end)
            if first == last or spans[last - 1].end > end or (first and spans[first - 1].end > start):
                continue
            ids = [self._readings.of_token(span.token)[0].ids[0] for span in spans[first:last]]
            if min(ids) >= 0 and query[start:end].isalnum():
                continue
            found = self._resolver.retyped(query[start:end], max(ids) if min(ids) >= 0 else None)
            if found and found.id is not None and found.confidence:
                span = Span(_joined(spans[first:last]).token, start, end)
                yield Edge(first, last, span, self._readings.retyped(found.id, found.confidence))


def _joined(spans: list[Span]) -> Span:
    return Span(" ".join(span.token for span in spans), spans[0].start, spans[-1].end)


def _rewritten(query: str, edges: list[Edge]) -> str:
    parts, at = list[str](), 0
    for _, _, span, reading in edges:
        if reading.text is not None:
            parts += query[at : span.start], reading.text
            at = span.end
    return "".join(parts) + query[at:]
