"""Goes on from where an earlier model's training stopped, adding words and dropping stale ones."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats
from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.embeddings import Embeddings, NgramRows
from nearword.packing import Rows
from nearword.training.bags import InputLayout, mean_vectors
from nearword.training.postprocess.vectors import TrainedVectors


class Start(NamedTuple):
    embeddings: Embeddings
    is_stale: NDArray[np.bool_]  # the words that are dropped unless the corpus holds them
    waiting: Mapping[str, int]  # the counts so far of words that have no vector


def base_bytes(vectors: Rows, ngrams: NgramRows | None) -> int:
    """At the peak, a base's rows are held like the corpus's, beside those that they were read from."""
    return 4 * vectors.shape[1] * (7 * len(vectors) + (2 * len(ngrams.buckets) if ngrams else 0))


class WarmStart:
    def __init__(
        self, start: Start, corpus: EncodedCorpus, layout: InputLayout, inputs: Floats, outputs: Floats
    ) -> None:
        """Fills the untrained `inputs` and `outputs` with what the base knows of the corpus's words."""
        base = start.embeddings
        assert base.trained
        self._start, self._trained, self._corpus, self._layout = start, base.trained, corpus, layout
        self._inputs, self._outputs = inputs, outputs
        self._old_words = list(base.words)
        ids = {word: at for at, word in enumerate(self._old_words)}
        in_base = np.array([ids.get(word, -1) for word in corpus.words])
        self._known, self._new = np.flatnonzero(in_base >= 0), np.flatnonzero(in_base < 0)
        self._in_base = in_base[self._known]

        if base.ngrams:
            at = base.ngrams.find(layout.buckets)
            rows = layout.bucket_rows[at >= 0]
            inputs[rows] = 0
            np.add.at(
                inputs, rows, self._restored(base.ngrams.rows[at[at >= 0]]) / layout.row_sizes[rows, None]
            )
        # A known word's own row takes up whatever its n-grams leave of its vector.
        own = layout.word_rows[self._known]
        shortfall = (
            base.trained.inputs[self._in_base] - mean_vectors(layout.bags, inputs, len(in_base))[self._known]
        )
        inputs[own] += shortfall * (layout.bag_sizes[self._known] / layout.row_sizes[own])[:, None]
        self._first_ngram_rows = inputs[layout.bucket_rows]
        outputs[self._known] = base.trained.outputs[self._in_base]

    @property
    def most_words(self) -> int:
        return len(self._old_words) + len(self._new)

    def merged(self, vectors: Floats, was_trained: NDArray[np.bool_]) -> TrainedVectors:
        """Old and new words together. A known word moves by the share of its occurrences that are new."""
        start, corpus, known, in_base = self._start, self._corpus, self._known, self._in_base
        new = self._new[was_trained[self._new]]
        new_words = [corpus.words[word] for word in new.tolist()]
        waited = np.array([start.waiting.get(word, 0) for word in new_words], np.int64)
        counts = np.append(start.embeddings.counts, corpus.counts[new] + waited)
        counts[in_base] += corpus.counts[known]
        shares = (corpus.counts[known] / counts[in_base]).astype(np.float32)
        is_dropped = np.pad(start.is_stale, (0, len(new)))
        is_dropped[in_base] = False
        order = np.argsort(-counts, kind="stable")
        order = order[~is_dropped[order]]

        def joined(old: Floats, trained: Floats) -> Floats:
            table, before = np.concatenate([old, trained[new]]), old[in_base]
            table[in_base] += shares[:, None] * (trained[known] - before)
            return table[order]

        every = self._old_words + new_words
        words, dropped = ([every[at] for at in ids.tolist()] for ids in (order, np.flatnonzero(is_dropped)))
        ngrams = start.embeddings.ngrams
        if ngrams:
            ngrams = self._merged_ngrams(ngrams, corpus.counts.sum() / counts.sum())
            ngrams = _without_unused(ngrams, dropped, words) if dropped else ngrams
        inputs, outputs = joined(self._trained.inputs, vectors), joined(self._trained.outputs, self._outputs)
        return TrainedVectors(words, counts[order], inputs, outputs, ngrams)

    def _merged_ngrams(self, old: NgramRows, share: float) -> NgramRows:
        used = self._layout.buckets
        buckets = np.union1d(old.buckets, used)
        rows = np.zeros((len(buckets), old.rows.shape[1]), np.float32)
        old_places = np.searchsorted(buckets, old.buckets)
        for at in range(0, len(old_places), 1 << 16):
            rows[old_places[at : at + (1 << 16)]] = self._restored(old.rows[at : at + (1 << 16)])
        change = self._inputs[self._layout.bucket_rows] - self._first_ngram_rows
        change[old.find(used) >= 0] *= share
        rows[np.searchsorted(buckets, used)] += change
        return NgramRows(old.scheme, buckets, rows)

    def _restored(self, published: Floats) -> Floats:
        return published @ self._trained.restore


def _without_unused(ngrams: NgramRows, dropped: list[str], kept: list[str]) -> NgramRows:
    unused = np.setdiff1d(ngrams.scheme.hash(dropped)[1], ngrams.scheme.hash(kept)[1])
    stays = ~np.isin(ngrams.buckets, unused)
    return NgramRows(ngrams.scheme, ngrams.buckets[stays], ngrams.rows[stays])
