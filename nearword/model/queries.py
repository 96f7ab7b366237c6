"""The questions that a model answers."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from nearword.embeddings import Floats
from nearword.errors import InvalidInput
from nearword.limits import Limits
from nearword.model.folder import StoredModel
from nearword.model.resolve import Resolve, Resolved, Resolver

AnalogyMethod = Literal["add", "mul"]


class Neighbour(NamedTuple):
    word: str
    score: float


class Model:
    """Word vectors, ready to be asked. Safe to share between threads."""

    def __init__(self, stored: StoredModel, limits: Limits | None = None) -> None:
        self.stored = stored
        self.limits = limits or Limits()
        self.resolver = Resolver(stored, self.limits)

    @classmethod
    def open(cls, folder: str | Path, limits: Limits | None = None) -> "Model":
        return cls(StoredModel.open(Path(folder)), limits)

    def save(self, folder: str | Path) -> None:
        """Writes the model to a new folder."""
        self.stored.write(Path(folder))

    def resolve(self, word: str, resolve: Resolve = "auto") -> Resolved:
        """The word's vector and how it was found. Raises NotFound if there is no evidence for one."""
        return self.resolver.resolve(word, resolve)

    def vector(self, word: str, *, normalize: bool = True, resolve: Resolve = "auto") -> Floats:
        found = self.resolve(word, resolve)
        return found.unit * np.float32(1 if normalize else found.length)

    def similarity(self, a: str, b: str, *, resolve: Resolve = "auto") -> float:
        return _cosine(float(self.resolve(a, resolve).unit @ self.resolve(b, resolve).unit))

    def similar(self, word: str, k: int = 10, *, resolve: Resolve = "auto") -> list[Neighbour]:
        """The k nearest words by cosine, without the word itself."""
        return self.neighbours([self.resolve(word, resolve)], k)[0]

    def neighbours(self, words: Sequence[Resolved], k: int) -> list[list[Neighbour]]:
        self._check_k(k)
        if not words:
            return []
        ids, scores = self.stored.index.search(np.array([word.unit for word in words]), k + 1)
        return [
            self._listed(zip(near, cosines, strict=True), [word.id if word.match == "exact" else None], k)
            for word, near, cosines in zip(words, ids.tolist(), scores.tolist(), strict=True)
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
            near_a, near_b, near_c = (units @ self.stored.units.T + 1) / 2
            scores = near_b * near_c / (near_a + 1e-6)
            ids = np.argpartition(-scores, min(k + 3, len(scores)) - 1)[: k + 3]
            ids = ids[np.argsort(-scores[ids])]
            scores = scores[ids]
        words, left_out = self.stored.words, [word.id for word in given]
        pairs = zip(ids.tolist(), scores.tolist(), strict=True)
        return [Neighbour(words[at], round(score, 6)) for at, score in pairs if at not in left_out][:k]

    def _listed(
        self, found: Iterable[tuple[int, float]], left_out: list[int | None], k: int
    ) -> list[Neighbour]:
        words = self.stored.words
        return [Neighbour(words[at], _cosine(score)) for at, score in found if at not in left_out][:k]

    def _check_k(self, k: int) -> None:
        if not 1 <= k <= self.limits.k:
            raise InvalidInput("invalid_request", f"`k` is {k}; it must be from 1 to {self.limits.k:,}.")


def _cosine(score: float) -> float:
    return min(1.0, max(-1.0, round(score, 6)))
