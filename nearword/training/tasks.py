"""Lays out the untrained tables, and all else that a back end needs."""

import numpy as np

from nearword.arrays import Counts, Floats
from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.errors import TooLarge
from nearword.limits import Limits
from nearword.linalg import row_blocks
from nearword.text.ngrams import NgramScheme
from nearword.training.backend import TrainingTask, new_table
from nearword.training.bags import InputLayout, lay_out
from nearword.training.options import ResolvedOptions
from nearword.training.sampling import sampling_tables


def prepare_task(
    corpus: EncodedCorpus, options: ResolvedOptions, limits: Limits, other_bytes: int = 0
) -> tuple[TrainingTask, InputLayout]:
    words, markers = len(corpus.words), 2 if options.boundaries == "pad" else 0
    if options.loss == "softmax" and words > limits.softmax_vocabulary:
        raise TooLarge(
            "vocabulary_too_large",
            f"loss=softmax takes up to {limits.softmax_vocabulary:,} words and the corpus has "
            f"{words:,}. Raise `min_count` or use loss=negative.",
        )
    scheme = ngram_scheme(options)
    _check_memory(corpus, options, limits, other_bytes)
    layout = lay_out(corpus.words, scheme, options.combine == "sum", markers)
    inputs = new_table(len(layout.row_sizes), options.dim)
    _randomize(inputs, options.dim, layout.row_sizes, options.seed)
    sampling = sampling_tables(corpus.counts, options.sample, 0.5 if scheme else 0.75, markers)
    outputs = new_table(words + markers, options.dim)
    return TrainingTask(
        options, words, corpus.tokens, corpus.counts, layout.bags, sampling, inputs, outputs
    ), layout


def _randomize(table: Floats, dim: int, row_sizes: Counts, seed: int) -> None:
    """A row that stands for several gets the spread of their mean."""
    random, spreads = np.random.default_rng(seed), (2 / dim / np.sqrt(row_sizes)).astype(np.float32)
    for part in row_blocks(len(table)):
        rows = random.random(out=table[part], dtype=np.float32)
        rows -= 0.5
        rows *= spreads[part, None]
        rows[:, dim:] = 0


def ngram_scheme(options: ResolvedOptions) -> NgramScheme | None:
    if not options.subwords:
        return None
    return NgramScheme(options.min_n, options.max_n, options.buckets, options.jamo)


def _check_memory(corpus: EncodedCorpus, options: ResolvedOptions, limits: Limits, other_bytes: int) -> None:
    words, ngrams, buckets = len(corpus.words), 0, 0
    if options.subwords:
        ngrams = sum(map(len, corpus.words)) * (options.max_n - options.min_n + 1)
        buckets = min(ngrams, options.buckets)
    # At the peak a word has its two trained rows, their copies and its published vector.
    needed = 4 * options.dim * (5 * words + 2 * buckets) + 16 * ngrams
    what = f"Training {words:,} words at dim={options.dim}" + (", with the base's," if other_bytes else "")
    limits.check_memory(needed + other_bytes, what)
