"""From trained tables to the vectors that are published."""

from typing import NamedTuple

import numpy as np

from nearword.embeddings import Counts, Embeddings, Floats, NgramRows, TrainedTables
from nearword.errors import InvalidInput
from nearword.training.options import ResolvedOptions
from nearword.training.postprocess.blending import blend_forms

_OUTPUT_SHARE = 0.4
_WHITENING_POWER = -0.15
_MEASURED_WORDS = 200_000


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
    weights = np.sqrt(raw.counts[:_MEASURED_WORDS])
    weights = (weights / weights.sum()).astype(np.float32)
    if options.vectors == "both":
        # Output rows share a large common part, which says only how rare true pairs are.
        vectors = raw.outputs - weights @ raw.outputs[: len(weights)]
        vectors *= _OUTPUT_SHARE
        vectors += raw.inputs
    else:
        vectors = (raw.inputs if options.vectors == "input" else raw.outputs).copy()
    unchanged = np.eye(options.dim, dtype=np.float32)
    trained = TrainedTables(raw.inputs, raw.outputs, unchanged)
    embeddings = Embeddings(raw.words, raw.counts, vectors, raw.ngrams, trained)
    if options.whiten:
        _whiten(embeddings, weights)
    if options.blend_forms:
        blend_forms(raw.words[:_MEASURED_WORDS], vectors[:_MEASURED_WORDS])
    return embeddings


def _whiten(embeddings: Embeddings, weights: Floats) -> None:
    """Centring would be the usual first step, but it measures worse for unseen words."""
    weighted = embeddings.vectors[: len(weights)] * np.sqrt(weights)[:, None]
    strengths, axes = np.linalg.eigh((weighted.T @ weighted).astype(np.float64))
    # The floor keeps directions that hold only noise from being blown up.
    scales = np.maximum(strengths / strengths.mean(), 0.1) ** _WHITENING_POWER
    embeddings.transform((axes * scales) @ axes.T)
