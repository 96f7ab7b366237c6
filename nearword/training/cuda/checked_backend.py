"""Gives a job its GPU back end, if that fits and is right."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from nearword.arrays import Ids
from nearword.errors import TooLarge, Unavailable
from nearword.limits import GIB, Limits, usable_memory
from nearword.options import Options
from nearword.training.backend import Loss, TrainingTask
from nearword.training.cuda.arrays import INTERPRETED
from nearword.training.cuda.backend import unproven_backend
from nearword.training.cuda.proof import step_fault

_WORKING_BYTES = 2 * GIB  # for a chunk's lists or a batch's scores


class GpuBackend:
    def __init__(self, task: TrainingTask, limits: Limits) -> None:
        options = task.options
        needed = task.inputs.nbytes + task.outputs.nbytes + 32 * len(task.bags.rows) + _WORKING_BYTES
        what = f"Training {task.words:,} words at dim={options.dim} on the GPU"
        limits.check_memory(needed, what, _gpu_bytes())
        with _memory_explained():
            # Each dim and algorithm is compiled anew, so the proof at start does not cover this job.
            if fault := step_fault(Options(**options.as_dict())):
                raise Unavailable(
                    "gpu_failed",
                    f"With these options a trial step on the GPU disagrees with the reference: {fault}. "
                    "Use device=cpu.",
                )
            self._backend = unproven_backend(task)
        self.chunk_tokens = self._backend.chunk_tokens
        self.threads = min(4, options.threads)  # one waits for the GPU while the others read chunks

    def train(self, tokens: Ids, first_rate: float, last_rate: float, seed: int) -> Loss:
        with _memory_explained():
            return self._backend.train(tokens, first_rate, last_rate, seed)

    def sync(self) -> None:
        self._backend.sync()


def _gpu_bytes() -> int:
    return usable_memory() if INTERPRETED else torch.cuda.get_device_properties().total_memory


@contextmanager
def _memory_explained() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        # torch's allocator, the CUDA runtime and Triton each raise a class of their own.
        if "out of memory" not in str(error):
            raise
        raise TooLarge(
            "not_enough_memory",
            "The GPU ran out of memory. Lower `dim` or `buckets`, raise `min_count`, or use device=cpu.",
        ) from error
