"""A bounded sample of an encoded corpus, in passages."""

from pathlib import Path

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.arrays import Ids
from nearword.corpus.encoding.interner import BREAK
from nearword.jit import compiled, read_only

SAMPLE_TOKENS = 4_000_000
_SPAN = 4096
LONGEST_PASSAGE = 400


def sample_of(path: Path, most: int = SAMPLE_TOKENS) -> Ids:
    return sampled(np.memmap(path, np.int32, "r"), most)


def sampled(tokens: Ids, most: int) -> Ids:
    """Up to about `most` tokens, in passages that each end with a BREAK. Any first part is a fair sample."""
    starts = np.random.default_rng(0).permutation(np.arange(0, len(tokens), _SPAN))[: -(-most // _SPAN)]
    return _passages(read_only(tokens), starts)


@compiled()
def uses_in(tokens: Ids, words: int) -> NDArray[np.int64]:
    """How often each of so many words occurs."""
    uses = np.zeros(words + 1, np.int64)
    for token in tokens:
        uses[token - BREAK] += 1
    return uses[1:]


@compiled()
def renumbered(tokens: Ids, new_ids: NDArray[np.intp]) -> Ids:
    """In another model's ids, without the words whose new id is -1."""
    ids, size = np.empty(len(tokens), np.int32), 0
    for token in tokens:
        ids[size] = BREAK if token == BREAK else new_ids[token]
        size += (ids[size] >= 0) | (token == BREAK)
    return ids[:size]


@compiled()
def _passages(tokens: Ids, starts: NDArray[np.int64]) -> Ids:
    sample, size = np.empty(len(starts) * (_SPAN + 2 * LONGEST_PASSAGE), np.int32), 0
    for start in starts:
        length = 0
        for token in tokens[_passage_start(tokens, start) : _passage_start(tokens, start + _SPAN)]:
            if length and (token == BREAK or length == LONGEST_PASSAGE):
                sample[size], size, length = BREAK, size + 1, 0
            if token != BREAK:
                sample[size], size, length = token, size + 1, length + 1
        if length:
            sample[size], size = BREAK, size + 1
    return sample[:size]


@njit
def _passage_start(tokens: Ids, start: int) -> int:
    """Just after the next BREAK, if one is near."""
    for at in range(start, min(start + LONGEST_PASSAGE, len(tokens)) if start else 0):
        if tokens[at] == BREAK:
            return at + 1
    return start
