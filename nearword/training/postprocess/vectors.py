"""From trained tables to the vectors that are published."""

from typing import NamedTuple

import numpy as np

from nearword.arrays import Counts, Floats
from nearword.embeddings import Embeddings, NgramRows, TrainedTables
from nearword.errors import InvalidInput
from nearword.linalg import count_weights, principal_axes
from nearword.training.options import ResolvedOptions, by_size

# Output rows and weak directions are mostly noise on a small corpus, so both levers come in by degrees.
_OUTPUT_SHARES = {100_000: 0.1, 1_000_000: 0.4, 10_000_000: 0.5}  # by tokens
_WHITENING_POWERS = {100_000: 0.05, 1_000_000: 0.15}
_WHITENING_POWERS_WITH_NGRAMS = {7_000_000: 0.02, 16_000_000: 0.18}


class TrainedVectors(NamedTuple):
    """What training leaves."""

    words: list[str]
    counts: Counts
    inputs: Floats  # for each word, the mean of its rows
    outputs: Floats
    ngrams: NgramRows | None


def publishable(raw: TrainedVectors, options: ResolvedOptions) -> Embeddings:
    if len(raw.words) < 2:
        raise InvalidInput(
            "no_usable_text", "The corpus is too short to learn from. Add text or raise `epochs`."
        )
    weights, tokens = count_weights(raw.counts), int(raw.counts.sum())
    if options.vectors == "both":
        # Output rows share a large common part, which says only how rare true pairs are.
        vectors = raw.outputs - weights @ raw.outputs[: len(weights)]
        vectors *= _OUTPUT_SHARES[1_000_000] if options.items else by_size(_OUTPUT_SHARES, tokens)
        vectors += raw.inputs
    else:
        vectors = (raw.inputs if options.vectors == "input" else raw.outputs).copy()
    unchanged = np.eye(options.dim, dtype=np.float32)
    trained = TrainedTables(raw.inputs, raw.outputs, unchanged)
    embeddings = Embeddings(raw.words, raw.counts, vectors, raw.ngrams, trained)
    if options.whiten:
        # Centring would be the usual first step, but it measures worse for unseen words.
        strengths, axes = principal_axes(vectors, weights)
        power = by_size(_WHITENING_POWERS_WITH_NGRAMS if raw.ngrams else _WHITENING_POWERS, tokens)
        embeddings.transform((axes * strengths**-power) @ axes.T)
    return embeddings
