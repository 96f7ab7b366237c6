"""Runs the Numba kernel on the task's own tables."""

import numpy as np

from nearword.arrays import Ids
from nearword.training.backend import Loss, TrainingTask, new_table
from nearword.training.cpu.kernel import AHEAD, Composed, KernelOptions, Workspace, hand_all_over, train_chunk
from nearword.training.cpu.simd import TARGETS, as_table
from nearword.training.sampling import ALWAYS

_CHUNK_TOKENS = 1 << 16
_CHUNKS_A_THREAD = 8  # at least, in an epoch, so that no thread waits long at its end
_USES = 5  # of one negative
_CACHED_BYTES = 1 << 20  # a smaller table is quick to reach anyway
_HAND_OVERS = 60  # of a word in an epoch, at least
_FEWEST_USES, _MOST_USES = 2, 32  # between them
_STALE_TOKENS = 300_000


class CpuBackend:
    def __init__(self, task: TrainingTask) -> None:
        options = task.options
        self.threads = options.threads
        self.chunk_tokens = min(_CHUNK_TOKENS, task.tokens // (_CHUNKS_A_THREAD * self.threads))
        self._task = task
        self._tables = as_table(task.inputs), as_table(task.outputs)
        self._composed = _composed(task)
        self.sync()
        # A negative serves a few positions while its row is cached. In skip-gram, no input meets it twice.
        # With n-grams, skip-gram's neighbours and analogies would be a little worse for it.
        uses = _USES if task.outputs.nbytes > _CACHED_BYTES and options.algorithm != "fasttext" else 1
        apart = 2 if options.cbow else 2 * options.window + 1
        fresh, negatives = -(-options.negative // uses), np.arange(options.negative)
        self._recipe = KernelOptions(
            words=task.words,
            window=options.window,
            negative=options.negative,
            cbow=options.cbow,
            summed=options.combine == "sum",
            shrink_window=options.shrink_window,
            fresh=fresh,
            offsets=negatives // fresh * apart * fresh + negatives % fresh,
        )

    def train(self, tokens: Ids, first_rate: float, last_rate: float, seed: int) -> Loss:
        shared = (*self._tables, self._task.bags, self._composed, self._task.sampling, self._recipe)
        return Loss(*train_chunk(tokens, *shared, self._workspace(), first_rate, last_rate, seed))

    def sync(self) -> None:
        hand_all_over(self._tables[0], self._task.bags, self._composed)

    def _workspace(self) -> Workspace:
        options = self._task.options
        ring = 1 << (2 * options.window).bit_length()
        targets = -(-(options.negative + 1) // TARGETS) * TARGETS
        drawn = int((AHEAD + 1) * self._recipe.fresh + self._recipe.offsets[-1])
        return Workspace(
            hidden=as_table(new_table(ring + 1, options.dim)),
            entered=as_table(new_table(ring, options.dim)),
            slots=np.zeros(ring, np.intp),
            gains=np.ones(ring, np.float32),
            drawn=np.zeros(1 << drawn.bit_length(), np.intp),
            targets=np.zeros(targets, np.intp),
            signs=np.zeros(targets + 2, np.float32),
        )


def _composed(task: TrainingTask) -> Composed:
    if not task.options.subwords:
        return Composed(as_table(task.inputs), as_table(task.inputs), np.zeros(0, np.int32))
    kept = task.counts * (task.sampling.keep[: task.words] / ALWAYS)
    uses = np.minimum(kept / max(_HAND_OVERS, task.tokens / _STALE_TOKENS), _MOST_USES)
    # Two threads may hand one change over twice, which a mean shrugs off and a sum does not.
    uses = uses[: np.count_nonzero(uses >= _FEWEST_USES) * (task.options.combine == "mean")]
    vectors, handed = (as_table(new_table(len(uses), task.options.dim)) for _ in range(2))
    return Composed(vectors, handed, (ALWAYS / uses).astype(np.int32))
