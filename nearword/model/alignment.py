"""Keeps the vectors of successive versions comparable."""

import numpy as np

from nearword.embeddings import Embeddings
from nearword.model.stored import StoredModel

_ANCHORS = 20_000  # the commonest words, whose vectors are the surest


def rotate_onto(new: Embeddings, live: StoredModel) -> bool:
    """Rotates `new` in place onto `live`, if they are alike enough, which changes no cosine."""
    dim = new.vectors.shape[1]
    theirs = live.words.find_all(new.words[:_ANCHORS])
    ours = np.flatnonzero(theirs >= 0)
    if dim != live.units.shape[1] or len(ours) < 2:
        return False
    anchors = new.vectors[ours].astype(np.float64)
    anchors /= np.maximum(np.linalg.norm(anchors, axis=1, keepdims=True), 1e-30)
    target = live.units[theirs[ours]]
    if np.allclose(anchors, target, rtol=0, atol=1e-4):  # more than packing moves a number
        return True  # a repeated run stays the same to the bit
    left, _, right = np.linalg.svd((anchors * np.sqrt(new.counts[ours, None])).T @ target)
    new.transform(left @ right)
    return True
