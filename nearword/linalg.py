"""The linear algebra that several of a model's tables share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.jit import REORDERED_SUMS, compiled

Floats = NDArray[np.float32]
_MEASURED_ROWS = 200_000
_BLOCK = 4096  # rows


def unit_rows(rows: NDArray[Any]) -> Floats:
    """A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float32))
    return rows / np.maximum(lengths, np.float32(1e-20))[:, None]


def count_weights(counts: NDArray[np.int64]) -> Floats:
    """For the first rows of a table: between weighing words alike and weighing their uses alike."""
    weights = np.sqrt(counts[:_MEASURED_ROWS])
    return (weights / weights.sum()).astype(np.float32)


def principal_axes(rows: Floats, weights: Floats) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The second moment along each axis, as a multiple of their mean, and the axes; the strongest first."""
    moments, rows = np.zeros((rows.shape[1],) * 2), rows[: len(weights)]
    for at in range(0, len(weights), _BLOCK):
        weighted = rows[at : at + _BLOCK] * np.sqrt(weights[at : at + _BLOCK])[:, None]
        moments += weighted.T @ weighted
    strengths, axes = np.linalg.eigh(moments)
    # The floor keeps directions that hold only noise from being blown up.
    return np.maximum(strengths[::-1] / (strengths.mean() or 1), 0.1), axes[:, ::-1]


def whitening(rows: Floats, counts: NDArray[np.int64], power: float, width: int) -> Floats:
    """For `whitened`: centres rows, damps their strong directions and keeps up to `width` of them."""
    weights = count_weights(counts)
    mean = weights @ rows[: len(weights)]
    strengths, axes = principal_axes(rows[: len(weights)] - mean, weights)
    # With about as many axes as rows, each row would get one of its own and be like no other.
    matrix = (axes * strengths**-power)[:, : min(width, max(8, len(rows) // 5))]
    return np.vstack([matrix, -mean @ matrix]).astype(np.float32)


def whitened(rows: Floats, transform: Floats) -> Floats:
    return unit_rows(rows @ transform[:-1] + transform[-1])


def singular_vectors(matrix: Any, count: int, rounds: int = 2) -> tuple[Floats, Floats]:
    """A sparse matrix's first right singular vectors and values, by subspace iteration from a random start.

    ARPACK's exact ones take many times as long, and measure no better. Those beyond the rank are zero.
    """
    basis = np.random.default_rng(0).random((matrix.shape[1], count + 8), np.float32) - np.float32(0.5)
    for _ in range(rounds):
        basis = matrix.T @ (matrix @ basis)
        squares, axes = np.linalg.eigh((basis.T @ basis).astype(np.float64))
        scales = np.where(squares > 1e-7 * squares[-1], np.maximum(squares, 1e-30) ** -0.5, 0)
        basis = basis @ (axes * scales).astype(np.float32)
    image = matrix @ basis
    squares, axes = np.linalg.eigh(image.T @ image)
    return basis @ axes[:, : -count - 1 : -1], np.sqrt(np.maximum(squares[: -count - 1 : -1], 0))


def as_bytes(rows: Floats) -> NDArray[np.int8]:
    """Numbers from -1 to 1, in 127ths."""
    scaled = rows * np.float32(127)
    return np.rint(scaled, out=scaled).astype(np.int8)


@compiled(fastmath=REORDERED_SUMS)
def pair_products(rows: NDArray[Any], pairs: NDArray[np.int32]) -> Floats:
    products = np.zeros(len(pairs), np.float32)
    for at, (a, b) in enumerate(pairs):
        total = np.float32(0)
        for column in range(rows.shape[1]):
            total += np.float32(rows[a, column]) * np.float32(rows[b, column])
        products[at] = total
    return products
