"""Finds the words that stand to c as b stands to a."""

import numpy as np

from nearword.arrays import Floats
from nearword.choices import AnalogyMethod
from nearword.jit import REORDERED_SUMS, compiled
from nearword.model.index.search import Index, Neighbours, best_of
from nearword.row_ops import dot


def analogies(index: Index, given: Floats, k: int, method: AnalogyMethod) -> Neighbours:
    """`given` holds the unit vectors of a, b and c. The result has one row."""
    if method == "mul":
        ids, scores = best_of(_cos_mul(index.vectors, given), k)
        return ids[None], scores[None]
    target = given[1] - given[0] + given[2]
    ids, scores = index.search(target[None] / (np.linalg.norm(target) or 1), k)
    return ids, np.clip(scores, -1, 1)


@compiled(fastmath=REORDERED_SUMS)
def _cos_mul(vectors: Floats, given: Floats) -> Floats:
    """3CosMul for every word, in one pass over the table."""
    scores = np.empty(len(vectors), np.float32)
    for word in range(len(vectors)):
        row = vectors[word]
        a, b, c = 1 + dot(row, given[0]), 1 + dot(row, given[1]), 1 + dot(row, given[2])
        scores[word] = b * c / (2 * a + 4e-6)
    return scores
