"""Tables for thinning out common words and for drawing negatives."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Counts
from nearword.jit import compiled

ALWAYS = 2**31 - 1


class Sampling(NamedTuple):
    """Chances are integers: a thing happens when 31 random bits are at most its chance."""

    keep: NDArray[np.int32]  # for each word and marker, its chance to stay in the text
    noise: NDArray[np.int32]  # alias table (chance, alias): pick a word evenly; keep it or take its alias


def sampling_tables(counts: Counts, sample: float, noise_exponent: float, markers: int) -> Sampling:
    ratio = sample * counts.sum() / counts if sample else np.ones(len(counts))
    keep = np.pad(np.minimum(1, np.sqrt(ratio) + ratio), (0, markers), constant_values=1)
    noise = counts**noise_exponent
    return Sampling((keep * ALWAYS).astype(np.int32), _alias_table(noise / noise.mean()))


@compiled()
def _alias_table(weights: NDArray[np.float64]) -> NDArray[np.int32]:
    """Walker's method: each light word's column is filled up from a heavy word. Weights average 1."""
    table = np.empty((len(weights), 2), np.int32)
    light, heavy = [0][:0], [0][:0]
    for word in range(len(weights)):
        table[word, 0], table[word, 1] = ALWAYS, word
        (light if weights[word] < 1 else heavy).append(word)
    while light and heavy:
        word, alias = light.pop(), heavy[-1]
        table[word, 0], table[word, 1] = weights[word] * ALWAYS, alias
        weights[alias] -= 1 - weights[word]
        if weights[alias] < 1:
            light.append(heavy.pop())
    return table
