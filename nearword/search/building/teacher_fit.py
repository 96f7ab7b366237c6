"""Fits a model's tables to what a sentence encoder says of its words and passages."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from nearword.arrays import Floats
from nearword.linalg import count_weights, principal_axes, unit_rows, whitened, whitening
from nearword.model.parts import Usage
from nearword.model.stored import StoredModel
from nearword.search.building.text_table import Passages, by_row
from nearword.search.building.usage import with_block

_BLOCK_WIDTH = 128
_RIDGE, _STEPS = 0.1, 20
_CORPUS_WEIGHT = 0.8  # beside the teacher's 1
_MEASURED_PASSAGES = 20_000
_ANCHORS, _SHARPNESS = 5, 20


class Taught(NamedTuple):
    words: Floats  # for each word of the model; zero if the teacher was not asked
    passages: Floats  # for the first passages of the sample


def anchors_of(new: Floats, known: Floats) -> Any:
    """For each new word, its nearest known ones by the teacher's vectors, as a sparse matrix."""
    mean = known.mean(axis=0)
    new, known, count = unit_rows(new - mean), unit_rows(known - mean), min(_ANCHORS, len(known))
    ids, weights = [], []
    for at in range(0, len(new), 1024):
        cosines = new[at : at + 1024] @ known.T
        ids.append(np.argpartition(-cosines, count - 1)[:, :count])
        weights.append(np.exp(_SHARPNESS * (np.take_along_axis(cosines, ids[-1], 1) - 1)))
    starts = np.arange(len(new) + 1) * count
    return sparse.csr_array(
        (np.concatenate(weights).ravel(), np.concatenate(ids).ravel(), starts), (len(new), len(known))
    )


def teacher_block(stored: StoredModel, taught: Taught) -> Usage:
    was_asked = np.abs(taught.words).max(axis=1) > 0
    block = whitened(taught.words, whitening(taught.words, stored.counts * was_asked, 0.15, _BLOCK_WIDTH))
    return with_block(stored.parts[Usage], 2, block * was_asked[:, None])


def taught_rows(stored: StoredModel, passages: Passages, corpus_rows: Floats, taught: Taught) -> Floats:
    """Rows whose sums are near the teacher's vectors of the passages, joined with the corpus's own."""
    was_asked = np.abs(taught.words).max(axis=1) > 0
    centred = (taught.words - taught.words[was_asked].mean(axis=0)) * was_asked[:, None]
    start = by_row(passages, stored.counts, unit_rows(centred))
    matrix = passages.weighted(passages.counts[: len(taught.passages)])
    matrix = sparse.diags_array(1 / np.maximum(np.linalg.norm(matrix @ start, axis=1), 1e-6)) @ matrix
    rows = _ridge(matrix, unit_rows(taught.passages - taught.passages.mean(axis=0)), start)

    matrix = passages.weighted(passages.counts[:_MEASURED_PASSAGES])
    own, theirs = (np.median(np.linalg.norm(matrix @ each, axis=1)) for each in (corpus_rows, rows))
    joined = np.hstack([rows, corpus_rows * (_CORPUS_WEIGHT * theirs / own)])
    sums = unit_rows(matrix @ joined)
    axes = principal_axes(sums, count_weights(np.ones(len(sums), np.int64)))[1]
    return joined @ axes[:, : corpus_rows.shape[1]].astype(np.float32)


def _ridge(matrix: Any, targets: Floats, start: Floats) -> Floats:
    """Least squares that stay near `start`, by conjugate gradients on every column at once."""
    solution, residual = start.copy(), matrix.T @ (targets - matrix @ start)
    direction, square, tiny = residual.copy(), (residual**2).sum(axis=0), np.float32(1e-20)
    for _ in range(_STEPS):
        image = matrix.T @ (matrix @ direction) + _RIDGE * direction
        step = square / ((direction * image).sum(axis=0) + tiny)
        solution += step * direction
        residual -= step * image
        square, before = (residual**2).sum(axis=0), square
        direction = residual + square / (before + tiny) * direction
    return solution
