"""What the back ends that train many positions at once have in common.

Positions in flight together all correct the same error in a common word's row, and their sum overshoots.
So their number is bounded, and each row's learning rate is capped by how many of them it expects to meet.
A cap slows a row without moving the point at which it comes to rest.
"""

import threading
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from nearword.arrays import Ids
from nearword.corpus.encoding.interner import BREAK
from nearword.training.arrays import Array, Arrays
from nearword.training.backend import Loss, TrainingTask

_LEAST_STEPS = 4000  # one after another in a whole run, so that capped rows still have time to learn
_SAFE_PUSH = 0.5  # the learning rate times the number of true pairs that push one row at once


class Tables(NamedTuple):
    inputs: Array
    outputs: Array


class Windows(NamedTuple):
    """A subsampled chunk. Each position's window runs from its first to its last, and includes itself."""

    tokens: Array
    firsts: Array
    lasts: Array
    sizes: Array  # not counting the position itself


class Members(NamedTuple):
    """The bags of some tokens, end to end."""

    offsets: Array  # where each token's bag begins, and where the last one ends
    owners: Array  # for each member, its token's place
    rows: Array
    weights: Array


class Examples(NamedTuple):
    """What some windows read and what they predict. Each `of_` list says, ascending, by which window."""

    members: Members
    of_member: Array
    true: Array
    of_true: Array
    sizes: Array  # of the windows, as a column of floats


def positions_at_once(task: TrainingTask, least: int, most: int) -> int:
    return max(least, min(most, task.words, task.tokens * task.options.epochs // _LEAST_STEPS))


class BatchedBackend(ABC):
    chunk_tokens: int
    threads = 1

    def __init__(self, task: TrainingTask, arrays: Arrays) -> None:
        self._task, self._options, self._arrays, self._xp = task, task.options, arrays, arrays.xp
        upload, bags = arrays.upload, task.bags
        # The same tables, unless a check parts them to see one exact step.
        self.read = self.written = Tables(upload(task.inputs), upload(task.outputs))
        self._bag_starts, self._bag_rows = upload(bags.starts), upload(bags.rows)
        self._bag_weights, self._gains = upload(bags.weights), upload(bags.gains)
        # BREAK indexes the last item of these two.
        self._bag_sizes = upload(np.append(np.diff(bags.starts), 0))
        self._keep = upload(np.append(task.sampling.keep, 2**31))
        self._bag_owners = arrays.owners(self._bag_sizes)
        self._noise = upload(task.sampling.noise)
        self._lock = threading.Lock()

    def train(self, tokens: Ids, first_rate: float, last_rate: float, seed: int) -> Loss:
        with self._lock, np.errstate(all="ignore"):  # divergence shows in the loss
            self._arrays.seed(seed)
            windows = self._windows(self._arrays.upload(tokens))
            examples = int((windows.sizes > 0 if self._options.cbow else windows.sizes).sum())
            return Loss(float(self._train(windows, first_rate, last_rate)) if examples else 0, examples)

    def sync(self) -> None:
        with self._lock:
            self._arrays.download(self.written.inputs, self._task.inputs)
            self._arrays.download(self.written.outputs, self._task.outputs)

    @abstractmethod
    def _train(self, windows: Windows, first_rate: float, last_rate: float) -> Array:
        """Returns the summed loss."""

    def _windows(self, tokens: Array) -> Windows:
        xp, arrays, window = self._xp, self._arrays, self._options.window
        tokens = tokens[arrays.integers(2**31, len(tokens)) <= self._keep[tokens]]
        places, breaks = self._range(len(tokens)), tokens == BREAK
        ends = xp.concatenate([places[:1] - 1, places[breaks], places[-1:] + 1])
        documents = xp.cumsum(breaks, 0)
        reaches = 1 + arrays.integers(window, len(tokens)) if self._options.shrink_window else window
        has_window = ~breaks & (tokens < self._task.words)
        firsts = xp.where(has_window, xp.maximum(places - reaches, ends[documents] + 1), places)
        lasts = xp.where(has_window, xp.minimum(places + reaches, ends[documents + 1] - 1), places)
        return Windows(tokens, firsts, lasts, lasts - firsts)

    def _examples(self, windows: Windows, centres: Array) -> Examples:
        xp, sizes = self._xp, windows.sizes[centres]
        of_context = self._arrays.owners(sizes)
        places = (windows.lasts[centres] - xp.cumsum(sizes, 0))[of_context] + self._range(len(of_context))
        places += places >= centres[of_context]
        sides = (windows.tokens[centres], self._range(len(centres))), (windows.tokens[places], of_context)
        (read, of_read), (true, of_true) = reversed(sides) if self._options.cbow else sides
        members = self._members(read)
        return Examples(members, of_read[members.owners], true, of_true, self._floats(sizes)[:, None])

    def _members(self, tokens: Array) -> Members:
        sizes = self._bag_sizes[tokens]
        offsets = self._xp.concatenate([self._range(1), self._xp.cumsum(sizes, 0)])
        owners = self._arrays.owners(sizes)
        at = (self._bag_starts[tokens] - offsets[:-1])[owners] + self._range(len(owners))
        return Members(offsets, owners, self._bag_rows[at], self._bag_weights[at])

    def _negatives(self, count: int) -> Array:
        words = self._arrays.integers(len(self._noise), count)
        chances, aliases = self._noise[words].T
        return self._xp.where(self._arrays.integers(2**31, count) <= chances, words, aliases)

    def _rate_caps(self, windows: Windows, positions: int, run: int, most_pairs: int) -> Tables:
        """Each row's highest safe rate, when `positions` are trained at once in runs of `run` neighbours.

        A position brings no more than `most_pairs` of its window at a time.
        """
        xp, options, length = self._xp, self._options, len(windows.tokens)
        runs = windows.tokens[self._range(length + -length % run).clip(max=length - 1)].reshape(-1, run)
        words = runs[runs != BREAK]
        # Text is bursty: a word that is rare in the corpus may fill a whole run.
        twins = (runs[:, :, None] == runs[:, None, :]).sum(2, dtype=xp.uint8)[runs != BREAK] - 1
        of_words = [
            self._floats(xp.bincount(words, weights, minlength=len(self._gains)))
            for weights in (None, self._floats(twins))
        ]
        rows = len(self.read.inputs)
        of_rows = [xp.bincount(self._bag_rows, sums[self._bag_owners], minlength=rows) for sums in of_words]
        readers, predictors = (
            uses * min(1.0, positions / len(words)) + twinned / uses.clip(min=1)
            for uses, twinned in (of_rows, of_words)
        )
        pairs = self._floats(windows.sizes[windows.sizes > 0]).mean().clip(max=most_pairs)
        # A sum of n rows behaves as their mean would at sqrt(n) times the rate.
        summed = self._gains[words].mean() * (pairs if options.cbow and options.combine == "sum" else 1)
        safe = _SAFE_PUSH / summed**0.5
        return Tables(
            self._floats(safe / (pairs * readers)),
            self._floats(safe / ((1 if options.cbow else pairs) * predictors)),
        )

    def _floats(self, array: Array) -> Array:
        return self._xp.asarray(array, dtype=self._xp.float32)

    def _range(self, count: int) -> Array:
        return self._xp.arange(count, device=self._arrays.device)
