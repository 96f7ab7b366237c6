"""Encoded corpora with word pairs to score on. This needs only NumPy and Numba."""

import string
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Ids
from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.corpus.encoding.interner import BREAK
from nearword.embeddings import Embeddings

Pairs = list[tuple[str, str, float]]


@dataclass(frozen=True)
class Sample:
    ids: Ids
    words: list[str]
    sets: dict[str, Pairs]

    def corpus(self, path: Path) -> EncodedCorpus:
        self.ids.tofile(path)
        counts = np.bincount(self.ids[self.ids != BREAK], minlength=len(self.words))
        tokens = int(counts.sum())
        return EncodedCorpus(path, self.words, counts, len(self.ids) - tokens, tokens)

    def scores(self, embeddings: Embeddings) -> NDArray[np.float64]:
        """For each set, Spearman's correlation of ratings and cosines over the pairs of known words."""
        vectors = embeddings.vectors / np.linalg.norm(embeddings.vectors, axis=1, keepdims=True)
        units, scores = dict(zip(embeddings.words, vectors, strict=True)), []
        for pairs in self.sets.values():
            known = [(rating, units[a] @ units[b]) for a, b, rating in pairs if a in units and b in units]
            scores.append(np.corrcoef(*map(_ranks, np.array(known).T))[0, 1])
        return np.array(scores)


def _ranks(values: NDArray[np.float64]) -> NDArray[np.intp]:
    ordered = np.sort(values)
    return ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")


def generate(clusters: int, size: int, documents: int, length: int) -> Sample:
    """Each document draws its words from one cluster. Words, and more mildly clusters, follow Zipf's law."""
    random = np.random.default_rng(0)

    def zipf(count: int, exponent: float, *shape: int) -> NDArray[np.int64]:
        weights = np.arange(1.0, count + 1) ** -exponent
        return random.choice(count, shape, p=weights / weights.sum())

    drawn = zipf(clusters, 0.8, documents, 1) * size + zipf(size, 1, documents, length)
    counts = np.bincount(drawn.ravel(), minlength=clusters * size)
    order = np.argsort(-counts, kind="stable")
    ids = np.pad(np.argsort(order).astype(np.int32)[drawn], [(0, 0), (0, 1)], constant_values=BREAK)
    spelt = ["".join(letters) for letters in random.choice(list(string.ascii_lowercase), (len(counts), 7))]
    firsts = drawn[:2000, 0]
    pairs = [
        (spelt[a], spelt[b], float(a // size == b // size))
        for seconds in (drawn[:2000, 1], np.roll(firsts, 1))
        for a, b in zip(firsts, seconds, strict=True)
        if a != b
    ]
    return Sample(ids.ravel(), [spelt[word] for word in order if counts[word]], {"planted": pairs})
