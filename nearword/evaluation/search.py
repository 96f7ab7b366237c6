"""Measures what a model adds to a stemmed BM25 search, on judged queries."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats
from nearword.lookups import Model
from nearword.model.index.search import best_of
from nearword.progress import never_cancelled
from nearword.search.expansion import Expansion
from nearword.text.languages import ENGLISH_STOP_WORDS
from nearword.text.secrets import without_secrets

METHODS = ("plain", "expand", "vectors", "hybrid")
MOST_SCORED_QUERIES = 2000
DEPTH = 100
_TOP, _LISTED = 10, 10
_VECTOR_SHARE, _VECTOR_SHARE_OF_TITLES = 0.5, 0.3  # in a title, each word is a requirement
_LONGEST_TEXT = 100_000
_STOPPED = frozenset(ENGLISH_STOP_WORDS.split())
_PARTS = re.compile(r"[^-/&+#]+").findall  # where an engine's tokeniser cuts, and ours does not

Grades = dict[str, float]


class Engine:
    """Scores as OpenSearch does with a language's analyser, and the queries of `opensearch_query`."""

    def __init__(self, model: Model, texts: Sequence[str]) -> None:
        import bm25s  # slow to load

        self._tokenizer, self._languages = model.stored.tokenizer, model.stored.languages
        if self._tokenizer.kind != "words":
            self._tokenizer = type(self._tokenizer)()
        self._stems_of, self._size = cache(self._stems), len(texts)
        self._vector_share = _VECTOR_SHARE_OF_TITLES if model.stored.is_of_titles else _VECTOR_SHARE
        self._bm25 = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
        self._bm25.index([self.analysed(text) for text in texts], show_progress=False)

    def analysed(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self._stems_of, text.split())))

    def scores(self, stem: str) -> Floats:
        return self._bm25.get_scores([stem]) if stem in self._bm25.vocab_dict else np.zeros(1, np.float32)

    def match(self, text: str, require_all: bool = False) -> Floats:
        total, holds_all = np.zeros(self._size, np.float32), np.ones(self._size, bool)
        for stem in self.analysed(text):
            scores = self.scores(stem)
            total += scores
            holds_all &= scores > 0
        return total * holds_all if require_all else total

    def expanded(self, terms: Expansion) -> Floats:
        total = np.zeros(self._size, np.float32)
        for term in terms:
            best = self.match(term.text)
            if term.match == "corrected" and term.resolved:
                best = np.maximum(best, self.match(term.resolved))
            for related in term.related:
                best = np.maximum(best, related.weight * self.match(related.word, require_all=True))
            total += term.weight * best
        return total

    def hybrid(self, lexical: Floats, cosines: Floats) -> Floats:
        return (1 - self._vector_share) * _scaled(lexical) + self._vector_share * _scaled(cosines)

    def _stems(self, piece: str) -> list[str]:
        parts = [
            part
            for token in self._tokenizer.split(piece.lower())
            for part in _PARTS(token)
            if part not in _STOPPED
        ]
        return self._languages.stemmed(parts)


class QueryResults(NamedTuple):
    """One query's results."""

    query: str
    corrected: str
    rankings: dict[str, list[str]]  # the ids that each method finds, the best first


def judged(rows: Sequence[Sequence[Any]], documents: Mapping[str, str], longest: int) -> dict[str, Grades]:
    """The queries that some document answers. Of too many, always the same are taken."""
    found = defaultdict[str, Grades](dict)
    for query, id, grade in rows:
        if id in documents and grade > 0 and len(query) <= longest:
            found[query][id] = grade
    return {
        query: found[query]
        for query in sorted(found, key=lambda query: crc32(query.encode()))[:MOST_SCORED_QUERIES]
    }


def runs(model: Model, queries: Sequence[str], documents: Mapping[str, str]) -> Iterator[QueryResults]:
    ids, texts = list(documents), [text[:_LONGEST_TEXT] or " " for text in documents.values()]
    engine, vectors = Engine(model, texts), embedded(model, texts)
    for query in queries:
        terms = model.expand(query)
        expanded, cosines = engine.expanded(terms), vectors @ model.embed([terms.corrected])[0] + 2
        scores = dict(
            zip(
                METHODS,
                (engine.match(query), expanded, cosines, engine.hybrid(expanded, cosines)),
                strict=True,
            )
        )
        yield QueryResults(
            query,
            terms.corrected,
            {method: [ids[at] for at in ranked(each)] for method, each in scores.items()},
        )


def embedded(model: Model, texts: Sequence[str]) -> Floats:
    step = max(1, min(model.limits.batch, model.limits.batch_characters // max(map(len, texts))))
    return np.vstack([model.embed(texts[at : at + step]) for at in range(0, len(texts), step)])


def ranked(scores: Floats) -> list[int]:
    """The first documents that match at all. Ties go to the earlier, as in an engine."""
    places, best = best_of(scores, DEPTH)
    return places[best > 0].tolist()


def _scaled(scores: Floats) -> Floats:
    """From the last of the first hits to the best, as OpenSearch's `min_max` does."""
    best = best_of(scores, DEPTH)[1]
    return (
        (scores >= best[-1])
        * (scores > 0)
        * np.maximum((scores - best[-1]) / max(best[0] - best[-1], 1e-9), np.float32(1e-3))
    )


def ndcg(ranking: Sequence[str], grades: Grades) -> float:
    """At 10, with a document's grade as its gain."""
    discounts = 1 / np.log2(np.arange(2, _TOP + 2))
    gains, best = [grades.get(id, 0) for id in ranking[:_TOP]], sorted(grades.values(), reverse=True)[:_TOP]
    return float(discounts[: len(gains)] @ gains / (discounts[: len(best)] @ best))


def score_search(
    model: Model,
    rows: Sequence[Sequence[Any]],
    documents: Mapping[str, str],
    cancelled: Callable[[], bool] = never_cancelled,
) -> dict[str, Any]:
    grades, done = judged(rows, documents, model.limits.query_characters), list[QueryResults]()
    for run in runs(model, list(grades), documents):
        done.append(run)
        if cancelled():
            break
    by_query = {
        method: np.array([ndcg(run.rankings[method], grades[run.query]) for run in done])
        for method in METHODS
    }
    methods = {}
    for method, values in by_query.items():
        recalls = [
            len(grades[run.query].keys() & run.rankings[method]) / len(grades[run.query]) for run in done
        ]
        methods[method] = {
            "ndcg_at_10": _mean(values),
            "recall_at_100": _mean(recalls),
            "no_hits": _mean([not run.rankings[method] for run in done]),
            **({} if method == "plain" else _gain(values - by_query["plain"])),
        }

    def listed(places: NDArray[np.intp]) -> list[dict[str, Any]]:
        return [
            quoted_query(done[at].query, done[at].corrected)
            | {method: round(float(by_query[method][at]), 4) for method in ("plain", "expand")}
            for at in places[:_LISTED]
        ]

    gains = by_query["expand"] - by_query["plain"]
    order = np.argsort(gains, kind="stable")
    won, lost = listed(order[gains[order] > 0][::-1]), listed(order[gains[order] < 0])
    return {
        "score": methods["expand"]["ndcg_at_10"],
        "used": len(done),
        "methods": methods,
        "won": won,
        "lost": lost,
    }


def quoted_query(query: str, corrected: str) -> dict[str, str]:
    """A query with a secret is shown uncorrected: once tokenised, the secret may no longer be found."""
    shown = without_secrets(query)
    return {"query": shown, "corrected": without_secrets(corrected) if shown == query else shown}


def _gain(differences: NDArray[np.float64]) -> dict[str, Any]:
    """With a 95% interval, from resampling the queries."""
    means = np.random.default_rng(0).choice(differences, (1000, len(differences))).mean(axis=1)
    return {"gain": _mean(differences), "gain_interval": np.quantile(means, [0.025, 0.975]).round(4).tolist()}


def _mean(values: Any) -> float:
    return round(float(np.mean(values)), 4)
