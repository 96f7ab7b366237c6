"""Goes on from where an earlier model's training stopped, adding words and keeping the old ones."""

import numpy as np

from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.embeddings import Embeddings, Floats, NgramRows
from nearword.training.bags import InputLayout, mean_vectors
from nearword.training.postprocess.vectors import TrainedVectors


class WarmStart:
    def __init__(
        self, base: Embeddings, corpus: EncodedCorpus, layout: InputLayout, inputs: Floats, outputs: Floats
    ) -> None:
        """Fills the untrained `inputs` and `outputs` with what `base` knows of the corpus's words."""
        assert base.trained
        self._base, self._trained, self._corpus, self._layout = base, base.trained, corpus, layout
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

    def merged(self, vectors: Floats) -> TrainedVectors:
        """Old and new words together. A known word moves by the share of its occurrences that are new."""
        base, corpus, known, in_base = self._base, self._corpus, self._known, self._in_base
        counts = np.append(base.counts, corpus.counts[self._new])
        counts[in_base] += corpus.counts[known]
        share = (corpus.counts[known] / counts[in_base]).astype(np.float32)[:, None]
        order = np.argsort(-counts, kind="stable")

        def joined(old: Floats, new: Floats) -> Floats:
            table = np.concatenate([old, new[self._new]])
            table[in_base] += share * (new[known] - old[in_base])
            return table[order]

        words = self._old_words + [corpus.words[word] for word in self._new.tolist()]
        return TrainedVectors(
            [words[word] for word in order.tolist()],
            counts[order],
            joined(self._trained.inputs, vectors),
            joined(self._trained.outputs, self._outputs),
            base.ngrams and self._merged_ngrams(base.ngrams, corpus.counts.sum() / counts.sum()),
        )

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
