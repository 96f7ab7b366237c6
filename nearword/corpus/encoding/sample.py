"""A bounded sample of an encoded corpus, in passages."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nearword.corpus.encoding.interner import BREAK

Ids = NDArray[np.int32]

SAMPLE_TOKENS = 4_000_000
_SPAN = 4096
LONGEST_PASSAGE = 400


def sample_of(path: Path, most: int = SAMPLE_TOKENS) -> Ids:
    return sampled(np.memmap(path, np.int32, "r"), most)


def sampled(tokens: Ids, most: int) -> Ids:
    """Up to about `most` tokens, in passages that each end with a BREAK. Any first part is a fair sample."""
    starts = np.random.default_rng(0).permutation(np.arange(0, len(tokens), _SPAN))[: -(-most // _SPAN)]
    spans = [
        tokens[_passage_start(tokens, at) : _passage_start(tokens, at + _SPAN)] for at in starts.tolist()
    ]
    joined = np.concatenate([part for span in spans for part in (span, [BREAK])], dtype=np.int32)
    places = np.arange(len(joined), dtype=np.int32)
    depths = places - np.maximum.accumulate(np.where(joined == BREAK, places, -1))
    joined = np.insert(joined, np.flatnonzero((depths % LONGEST_PASSAGE == 0) & (depths > 0)), BREAK)
    return joined[(joined != BREAK) | np.append(False, joined[:-1] != BREAK)]


def uses_in(tokens: Ids, words: int) -> NDArray[np.int64]:
    """How often each of so many words occurs."""
    return np.bincount(tokens - BREAK, minlength=words + 1)[1:]


def renumbered(tokens: Ids, new_ids: NDArray[np.intp]) -> Ids:
    """In another model's ids, without the words whose new id is -1."""
    ids = np.append(new_ids, BREAK).astype(np.int32)[tokens]
    return ids[(ids >= 0) | (tokens == BREAK)]


def _passage_start(tokens: Ids, at: int) -> int:
    """Just after the next BREAK, if one is near."""
    breaks = np.flatnonzero(tokens[at : at + LONGEST_PASSAGE] == BREAK)
    return at + int(breaks[0]) + 1 if at and len(breaks) else at
