"""Runs the Numba kernel on the task's own tables."""

import numpy as np

from nearword.embeddings import Ids
from nearword.training.backend import Loss, TrainingTask, new_table
from nearword.training.cpu.kernel import AHEAD, KernelOptions, Workspace, train_chunk
from nearword.training.cpu.simd import TARGETS, as_table

_CHUNK_TOKENS = 1 << 16
_CHUNKS_A_THREAD = 8  # at least, in an epoch, so that no thread waits long at its end
_USES, _APART = 5, 2  # of one negative, and the positions between them
_CACHED_BYTES = 1 << 20  # a smaller table is quick to reach anyway


class CpuBackend:
    def __init__(self, task: TrainingTask) -> None:
        options = task.options
        self.threads = options.threads
        self.chunk_tokens = min(_CHUNK_TOKENS, task.tokens // (_CHUNKS_A_THREAD * self.threads))
        self._task = task
        self._tables = as_table(task.inputs), as_table(task.outputs)
        # CBOW does little with a negative's row, so each one serves a few positions while it is cached.
        uses = _USES if options.cbow and task.outputs.nbytes > _CACHED_BYTES else 1
        fresh, negatives = -(-options.negative // uses), np.arange(options.negative)
        self._recipe = KernelOptions(
            words=task.words,
            window=options.window,
            negative=options.negative,
            cbow=options.cbow,
            summed=options.combine == "sum",
            shrink_window=options.shrink_window,
            fresh=fresh,
            offsets=negatives // fresh * _APART * fresh + negatives % fresh,
        )

    def train(self, tokens: Ids, first_rate: float, last_rate: float, seed: int) -> Loss:
        shared = (*self._tables, self._task.bags, self._task.sampling, self._recipe)
        return Loss(*train_chunk(tokens, *shared, self._workspace(), first_rate, last_rate, seed))

    def sync(self) -> None:
        """The tables are trained in place."""

    def _workspace(self) -> Workspace:
        options = self._task.options
        ring = 1 << (2 * options.window).bit_length()
        targets = -(-(options.negative + 1) // TARGETS) * TARGETS
        return Workspace(
            hidden=as_table(new_table(ring + 1, options.dim)),
            entered=as_table(new_table(ring, options.dim)),
            slots=np.zeros(ring, np.intp),
            gains=np.zeros(ring, np.float32),
            drawn=np.zeros(1 << ((AHEAD + _USES * _APART) * options.negative).bit_length(), np.intp),
            targets=np.zeros(targets, np.intp),
            signs=np.zeros(targets + 2, np.float32),
        )
