"""Lays vectors out on a plane."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats


class Projection(NamedTuple):
    points: NDArray[np.float64]  # x and y for each vector
    explained: NDArray[np.float64]  # each axis's share of the variance


def project(vectors: Floats) -> Projection:
    """The first two principal components. An axis that too few vectors leave undefined is zero."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    left, spread, _ = np.linalg.svd(centred, full_matrices=False)
    points = np.zeros((len(vectors), 2))
    points[:, : len(spread)] = left[:, :2] * spread[:2]
    # An axis's sign is arbitrary. Tying it to the first vector keeps a growing plot from flipping.
    points *= np.where(points[0] > 0, -1, 1)
    return Projection(points, (points**2).sum(axis=0) / ((spread**2).sum() or 1))
