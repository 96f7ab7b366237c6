"""Finds the words that stand to c as b stands to a."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats
from nearword.choices import AnalogyMethod
from nearword.jit import compiled
from nearword.model.index.search import Index, Neighbours, best_of
from nearword.packing import row_product


def analogies(index: Index, given: Floats, k: int, method: AnalogyMethod) -> Neighbours:
    """`given` holds the unit vectors of a, b and c. The result has one row."""
    if method == "mul":
        ids, scores = best_of(_cos_mul(*index.table, given), k)
        return ids[None], scores[None]
    target = given[1] - given[0] + given[2]
    ids, scores = index.search(target[None] / (np.linalg.norm(target) or 1), k)
    return ids, np.clip(scores, -1, 1)


@compiled()
def _cos_mul(codes: NDArray[Any], steps: Floats, given: Floats) -> Floats:
    """3CosMul for every word, in one pass over the table."""
    scores = np.empty(len(codes), np.float32)
    for word in range(len(codes)):
        a = 1 + row_product(codes, steps, word, given[0])
        b = 1 + row_product(codes, steps, word, given[1])
        c = 1 + row_product(codes, steps, word, given[2])
        scores[word] = b * c / (2 * a + 4e-6)
    return scores
