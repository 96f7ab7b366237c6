"""Compresses vectors to four-bit codes, which FAISS scans with SIMD table look-ups."""

import math
from typing import Any

import faiss
import numpy as np
from faiss.contrib.ivf_tools import add_preassigned
from numba import njit
from numpy.typing import NDArray

from nearword.arrays import Floats
from nearword.jit import REORDERED_SUMS, compiled, read_only
from nearword.model.index.search import padded

CLUSTERED_ABOVE = 300_000  # words
_SAMPLE = 2048  # words that a code book is learnt from
_SAMPLE_A_CLUSTER = 30
_LEAST_PARTS = 50
_ROUNDS = 6  # of k-means
_BLOCK = 1024
_CENTRES, _FAR = 16, 1e30
_WORST, _PLACE = 1 << 62, (1 << 32) - 1


def encode(vectors: Floats, random: np.random.Generator) -> tuple[str, Any]:
    """FAISS's name for the index, and the index."""
    return (_clustered if len(vectors) > CLUSTERED_ABOVE else flat_codes)(vectors, random)


def assign_clusters(vectors: Floats, centres: Floats) -> NDArray[np.int64]:
    """Two clusters for each vector: its nearest, and one that is near in another direction.

    A query that misses a word's first cluster is then unlikely to miss its second (Sun et al. 2023).
    """
    between = centres @ centres.T
    blocks = (padded(vectors[at : at + _BLOCK], centres.shape[1]) for at in range(0, len(vectors), _BLOCK))
    return np.concatenate([_two_clusters(block @ centres.T, between) for block in blocks])


def flat_codes(vectors: Floats, random: np.random.Generator) -> tuple[str, Any]:
    parts = -(-vectors.shape[1] // 2)
    plain = faiss.IndexPQ(2 * parts, parts, 4)
    plain.pq.cp.niter = _ROUNDS
    plain.train(_sample(vectors, _SAMPLE, plain.d, random))
    centres = faiss.vector_to_array(plain.pq.centroids).reshape(parts, _CENTRES, 2)
    plain.add_sa_codes(_nearest_centres(read_only(np.ascontiguousarray(vectors)), centres))
    return f"PQ{parts}x4fs", _owning(faiss.IndexPQFastScan(plain))


def _clustered(vectors: Floats, random: np.random.Generator) -> tuple[str, Any]:
    """Each word is held twice, so its code is shorter, as far as enough of it is left to rank by."""
    numbers = min(4, max(2, vectors.shape[1] // _LEAST_PARTS))  # in a part
    parts, clusters = -(-vectors.shape[1] // numbers), int(math.sqrt(2 * len(vectors)))
    width = numbers * parts
    means = faiss.Kmeans(width, clusters, niter=_ROUNDS, spherical=True, min_points_per_centroid=1)
    means.train(_sample(vectors, _SAMPLE_A_CLUSTER * clusters, width, random))
    codes = faiss.index_factory(width, f"IVF{clusters},PQ{parts}x4np")
    codes.by_residual = False
    codes.quantizer.add(means.centroids)
    codes.train(_sample(vectors, _SAMPLE, width, random))
    for at in range(0, len(vectors), 1 << 16):
        block = padded(vectors[at : at + (1 << 16)], width)
        ids = np.arange(at, at + len(block))  # named, since FAISS keeps only a pointer to it
        for chosen in assign_clusters(block, means.centroids).T.copy():
            add_preassigned(codes, block, chosen, ids)
    return f"IVF{clusters},PQ{parts}x4fs", _owning(faiss.IndexIVFPQFastScan(codes))


def _owning(converted: Any) -> Any:
    """A copy that owns its parts, where a conversion only borrows them."""
    return faiss.deserialize_index(faiss.serialize_index(converted))


def _sample(vectors: Floats, size: int, width: int, random: np.random.Generator) -> Floats:
    return padded(
        vectors[np.sort(random.choice(len(vectors), min(size, len(vectors)), replace=False))], width
    )


@compiled(fastmath=True)
def _nearest_centres(vectors: Floats, centres: Floats) -> NDArray[np.uint8]:
    """For each two numbers, in half a byte. FAISS takes ten times as long, one pair at a time."""
    codes = np.zeros((len(vectors), (len(centres) + 1) // 2), np.uint8)
    xs, ys, least = np.zeros(_BLOCK, np.float32), np.zeros(_BLOCK, np.float32), np.empty(_BLOCK, np.float32)
    nearest = np.empty(_BLOCK, np.int32)
    for first in range(0, len(vectors), _BLOCK):
        block, found = vectors[first : first + _BLOCK], codes[first : first + _BLOCK]
        for part in range(len(centres)):
            for at in range(len(block)):
                xs[at], least[at] = block[at, 2 * part], _FAR
                ys[at] = block[at, 2 * part + 1] if 2 * part + 1 < block.shape[1] else 0
            for centre in range(_CENTRES):
                x, y = centres[part, centre]
                for at in range(_BLOCK):
                    distance = (xs[at] - x) * (xs[at] - x) + (ys[at] - y) * (ys[at] - y)
                    nearest[at] = centre if distance < least[at] else nearest[at]
                    least[at] = min(distance, least[at])
            for at in range(len(block)):
                found[at, part // 2] |= nearest[at] << 4 * (part % 2)
    return codes


@compiled(fastmath=REORDERED_SUMS)
def _two_clusters(cosines: Floats, between: Floats) -> NDArray[np.int64]:
    """The second minimises its squared distance, plus the square of that distance along the first's error."""
    found, one = np.empty((len(cosines), 2), np.int64), np.float32(1)
    for word, row in enumerate(cosines):
        first = second = _WORST
        for at in range(len(row)):
            first = min(first, _ranked(-row[at], at))
        first &= _PLACE
        near, others = row[first], between[first]
        error = max(one - near * near, np.float32(1e-3))  # its squared length
        for at in range(len(row)):
            along = error - row[at] + near * others[at]
            cost = along * along * (one / error) - row[at] - row[at]
            second = min(second, _WORST if at == first else _ranked(cost, at))
        found[word, 0], found[word, 1] = first, second & _PLACE
    return found


@njit(inline="always")
def _ranked(cost: float, place: int) -> int:
    """Both in one integer, because a minimum runs in vector registers and a search for its place does not."""
    return int(np.int32(cost * np.float32(1 << 16))) << 32 | place
