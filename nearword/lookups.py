"""The questions that a model answers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.choices import AnalogyMethod, Resolve
from nearword.embeddings import Floats
from nearword.errors import InvalidInput, NearwordError
from nearword.jit import REORDERED_SUMS, compiled
from nearword.limits import Limits
from nearword.model.index.search import best_of
from nearword.model.stored import StoredModel
from nearword.search.expansion import MIN_SCORE, RELATED, Term, read_query
from nearword.search.resolve import Resolved, Resolver
from nearword.search.text_vectors import pool


class Neighbour(NamedTuple):
    word: str
    score: float


class Model:
    """Word vectors, ready to be asked. Safe to share between threads."""

    def __init__(self, stored: StoredModel, limits: Limits | None = None) -> None:
        self.stored = stored
        self.limits = limits or Limits()
        self.resolver = Resolver(stored, self.limits)
        self.lists: Mapping[str, Any] = {}

    @classmethod
    def open(cls, folder: str | Path, limits: Limits | None = None, training: bool = True) -> "Model":
        return cls(StoredModel.open(Path(folder), training), limits)

    def save(self, folder: str | Path) -> None:
        """Writes the model to a new folder."""
        self.stored.write(Path(folder))

    def with_lists(self, lists: Mapping[str, Any]) -> "Model":
        """The same version, under the operator's lists."""
        listed = copy(self)
        listed.lists = lists
        return listed

    def warm_up(self) -> None:
        """First calls load compiled code and fill tables, which no request should wait for."""
        words = self.stored.words
        misspelt = next((word + word[-1] for word in words[:1000] if word.isalpha() and len(word) > 3), "x")
        for word in (words[0], misspelt, "nearwrod"):
            for how in ("auto", "subword"):
                with suppress(NearwordError):
                    self.similar(word, 1, resolve=how)
        with suppress(NearwordError):
            self.embed([words[0]])
        self.resolver.forms.are_forms("form", "forms")

    def resolve(self, word: str, resolve: Resolve = "auto") -> Resolved:
        """The word's vector and how it was found. Raises NotFound if there is no evidence for one."""
        return self.resolver.resolve(word, resolve)

    def vector(self, word: str, *, normalize: bool = True, resolve: Resolve = "auto") -> Floats:
        found = self.resolve(word, resolve)
        return found.vector(normalize)

    def similarity(self, a: str, b: str, *, resolve: Resolve = "auto") -> float:
        return _cosine(self.resolve(a, resolve).unit, self.resolve(b, resolve).unit)

    def similar(self, word: str, k: int = 10, *, resolve: Resolve = "auto") -> list[Neighbour]:
        """The k nearest words by cosine, without the word itself. A misspelling's correction comes first."""
        return self.neighbours([self.resolve(word, resolve)], k)[0]

    def neighbours(self, words: Sequence[Resolved], k: int) -> list[list[Neighbour]]:
        self._check_k(k)
        return self._nearest(words, k)

    def _nearest(self, words: Sequence[Resolved], k: int) -> list[list[Neighbour]]:
        if not words:
            return []
        ids, scores = self.stored.index.search(np.array([word.unit for word in words]), k + 1)
        return [
            self._listed(*found)[:k]
            for found in zip(words, ids.tolist(), _shown(scores).tolist(), strict=True)
        ]

    def analogy(
        self, a: str, b: str, c: str, k: int = 10, *, method: AnalogyMethod = "add", resolve: Resolve = "auto"
    ) -> list[Neighbour]:
        """a is to b as c is to these. `add` scores by cosine with b - a + c, `mul` by 3CosMul."""
        self._check_k(k)
        given = [self.resolve(word, resolve) for word in (a, b, c)]
        units = np.array([word.unit for word in given])
        if method == "add":
            target = units[1] - units[0] + units[2]
            target /= np.linalg.norm(target) or 1
            ids, scores = (found[0] for found in self.stored.index.search(target[None], k + 3))
            scores = np.clip(scores, -1, 1)
        else:
            ids, scores = best_of(_cos_mul(self.stored.units, units), k + 3)
        words, left_out = self.stored.words, [word.id for word in given]
        pairs = zip(ids.tolist(), scores.tolist(), strict=True)
        return [Neighbour(words[at], round(score, 6)) for at, score in pairs if at not in left_out][:k]

    def expand(self, query: str, k: int = RELATED, min_score: float = MIN_SCORE) -> list[Term]:
        """A search query's own terms, each with its correction and up to k related words."""
        if k:
            self._check_k(k)
        if len(query) > (most := self.limits.query_characters):
            raise InvalidInput("query_too_long", f"A query may have up to {most:,} characters.")
        terms = read_query(self.stored, self.resolver, query)
        known = [found for _, found in terms if found]
        nearest = iter(self._nearest(known, k + 2) if k else [[]] * len(known))
        return [
            Term.of(query, span, found, next(nearest) if found else [], k, min_score) for span, found in terms
        ]

    def embed(self, texts: Sequence[str]) -> Floats:
        """A unit-length vector for each text. Raises InvalidInput for a text with no known word."""
        return pool(self.stored, self.resolver, self.limits, texts).vectors

    def _listed(self, word: Resolved, ids: list[int], scores: list[float]) -> list[Neighbour]:
        if word.id in ids:
            del scores[ids.index(word.id)]
            ids.remove(word.id)
        if word.match == "corrected" and word.id is not None:
            ids.insert(0, word.id)
            scores.insert(0, _cosine(word.unit, self.stored.units[word.id]))
        return list(map(Neighbour, self.stored.words.take(ids), scores))

    def _check_k(self, k: int) -> None:
        if not 1 <= k <= self.limits.k:
            raise InvalidInput("invalid_request", f"`k` is {k}; it must be from 1 to {self.limits.k:,}.")


@compiled(fastmath=REORDERED_SUMS)
def _cos_mul(vectors: Floats, given: Floats) -> Floats:
    """3CosMul for every word, in one pass over the table."""
    scores = np.empty(len(vectors), np.float32)
    for word in range(len(vectors)):
        a = b = c = np.float32(1)
        for column in range(vectors.shape[1]):
            value = vectors[word, column]
            a, b, c = a + value * given[0, column], b + value * given[1, column], c + value * given[2, column]
        scores[word] = b * c / (2 * a + 4e-6)
    return scores


def _cosine(a: Floats, b: Floats) -> float:
    return float(_shown(a[None] @ b[:, None])[0, 0])


@compiled()
def _shown(cosines: Floats) -> NDArray[np.float64]:
    """To six places and within ±1. Python's `round` would take a tenth of a lookup's time."""
    return np.minimum(1.0, np.maximum(-1.0, np.rint(cosines * 1e6) / 1e6))
