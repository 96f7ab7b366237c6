"""The seam between the epoch loop and the devices: a back end only trains one chunk."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from nearword.arrays import Counts, Floats, Ids
from nearword.training.bags import Bags
from nearword.training.options import ResolvedOptions
from nearword.training.sampling import Sampling

_CACHE_LINE_FLOATS = 16


@dataclass(frozen=True)
class TrainingTask:
    """What every back end starts from.

    Ids from `words` up are the START and STOP markers of `boundaries=pad`. Skip-gram only predicts
    them and CBOW only reads them; neither draws them as negatives.
    """

    options: ResolvedOptions
    words: int
    tokens: int  # in one epoch
    counts: Counts
    bags: Bags
    sampling: Sampling
    inputs: Floats  # from `new_table`, as is `outputs`
    outputs: Floats


class Loss(NamedTuple):
    total: float  # of -log p, each measured before its update
    examples: int  # pairs for skip-gram, windows for CBOW


class Backend(Protocol):
    chunk_tokens: int  # how many tokens `train` likes to be given
    threads: int  # how many calls of `train` may run at once

    def train(self, tokens: Ids, first_rate: float, last_rate: float, seed: int) -> Loss:
        """Subsamples the tokens, which it may overwrite, and trains on them. Windows stop at BREAK."""

    def sync(self) -> None:
        """Brings the task's `inputs` and `outputs` up to date."""


def new_table(rows: int, dim: int) -> Floats:
    """Zeros. Rows are padded to whole cache lines and start on one; the padding stays zero."""
    width = -(-dim // _CACHE_LINE_FLOATS) * _CACHE_LINE_FLOATS
    memory = np.zeros(rows * width + _CACHE_LINE_FLOATS, np.float32)
    skip = -memory.ctypes.data // 4 % _CACHE_LINE_FLOATS
    return memory[skip : skip + rows * width].reshape(rows, width)
