"""The linear algebra that several of a model's tables share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Doubles, Floats, Ids
from nearword.jit import compiled
from nearword.row_ops import dot

_MEASURED_ROWS = 200_000
_BLOCK = 2048  # rows


def lengths_of(rows: NDArray[Any]) -> Floats:
    """`np.linalg.norm` would square the whole table first."""
    return np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float32))


def unit_rows(rows: NDArray[Any], out: Floats | None = None) -> Floats:
    """A row of zeros stays so."""
    return np.divide(rows, np.maximum(lengths_of(rows), np.float32(1e-20))[:, None], out=out)


def row_blocks(count: int, size: int = _BLOCK) -> Iterator[slice]:
    """Work on a large table by blocks stays in the cache, and needs no second table."""
    return (slice(at, min(at + size, count)) for at in range(0, count, size))


def count_weights(counts: NDArray[np.int64]) -> Floats:
    """For the first rows of a table: between weighing words alike and weighing their uses alike."""
    weights = np.sqrt(counts[:_MEASURED_ROWS])
    return (weights / weights.sum()).astype(np.float32)


def principal_axes(
    rows: Floats, weights: Floats, centre: Floats | float = 0
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The second moment along each axis, as a multiple of their mean, and the axes; the strongest first."""
    moments = np.zeros((rows.shape[1],) * 2)
    for part in row_blocks(len(weights)):
        weighted = (rows[part] - centre) * np.sqrt(weights[part])[:, None]
        moments += weighted.T @ weighted
    strengths, axes = np.linalg.eigh(moments)
    # The floor keeps directions that hold only noise from being blown up.
    return np.maximum(strengths[::-1] / (strengths.mean() or 1), 0.1), axes[:, ::-1]


def whitening(rows: Floats, counts: NDArray[np.int64], power: float, width: int) -> Floats:
    """For `whitened`: centres rows, damps their strong directions and keeps up to `width` of them."""
    weights = count_weights(counts)
    mean = weights @ rows[: len(weights)]
    strengths, axes = principal_axes(rows, weights, mean)
    # With about as many axes as rows, each row would get one of its own and be like no other.
    matrix = (axes * strengths**-power)[:, : min(width, max(8, len(rows) // 5))]
    return np.vstack([matrix, -mean @ matrix]).astype(np.float32)


def whitened(rows: Floats, transform: Floats) -> Floats:
    result = np.empty((len(rows), transform.shape[1]), np.float32)
    for part in row_blocks(len(rows)):
        unit_rows(rows[part] @ transform[:-1] + transform[-1], result[part])
    return result


def singular_vectors(matrix: Any, count: int, rounds: int = 2) -> tuple[Floats, Floats]:
    """A sparse matrix's first right singular vectors and values, by subspace iteration from a random start.

    ARPACK's exact ones take many times as long, and measure no better. Those beyond the rank are zero.
    """
    is_wide = matrix.shape[0] < matrix.shape[1]
    matrix = matrix.T if is_wide else matrix  # so that the basis, which takes most of the work, is short
    basis = np.random.default_rng(0).random((matrix.shape[1], count + 8), np.float32)
    basis -= np.float32(0.5)
    for _ in range(rounds):
        basis = matrix.T @ (matrix @ basis)
        squares, axes = np.linalg.eigh((basis.T @ basis).astype(np.float64))
        multiply_rows(basis, axes * _inverse_roots(squares))
    image = matrix @ basis
    squares, axes = np.linalg.eigh((image.T @ image).astype(np.float64))
    vectors, turn = (image, axes * _inverse_roots(squares)) if is_wide else (basis, axes)
    multiply_rows(vectors, turn[:, ::-1])
    return vectors[:, :count], np.sqrt(np.maximum(squares[: -count - 1 : -1], 0), dtype=np.float32)


def _inverse_roots(squares: Doubles) -> Doubles:
    """They ascend. Those that are only rounding error give zero."""
    return np.where(squares > 1e-7 * squares[-1], np.maximum(squares, 1e-30) ** -0.5, 0)


def multiply_rows(rows: Floats, matrix: NDArray[Any]) -> None:
    """In place, by a square matrix."""
    matrix = np.ascontiguousarray(matrix, np.float32)
    for part in row_blocks(len(rows)):
        rows[part] @= matrix


def as_bytes(rows: Floats) -> NDArray[np.int8]:
    """Numbers from -1 to 1, in 127ths."""
    result = np.empty(rows.shape, np.int8)
    for part in row_blocks(len(rows)):
        result[part] = np.rint(rows[part] * np.float32(127))
    return result


@compiled()
def pair_products(rows: NDArray[Any], pairs: Ids) -> Floats:
    products = np.empty(len(pairs), np.float32)
    for at, (a, b) in enumerate(pairs):
        products[at] = dot(rows[a], rows[b])
    return products
