"""Keeps the tables on the GPU and streams the chunks through the kernel."""

import math

import torch

from nearword.training.arrays import Array
from nearword.training.backend import TrainingTask
from nearword.training.batched import BatchedBackend, Windows, positions_at_once
from nearword.training.cuda import kernel
from nearword.training.cuda.arrays import INTERPRETED, TorchArrays
from nearword.training.softmax import SoftmaxBackend

TILE, TARGETS, BAND = kernel.TILE.value, kernel.TARGETS.value, kernel.BAND.value
_PROGRAMS_A_PROCESSOR = 2
_NEGATIVES_A_ROUND = 6
_CHUNK_TOKENS = 1 << 22
_CHUNK_ITEMS = 1 << 25  # in its lists of members and of negatives, roughly
_CHUNKS_AN_EPOCH = 8  # at least, so that reading overlaps training
_SOFTMAX_BYTES = 1 << 29


def unproven_backend(task: TrainingTask) -> BatchedBackend:
    if task.options.loss == "softmax":
        return SoftmaxBackend(task, TorchArrays(), _SOFTMAX_BYTES)
    return KernelBackend(task)


def most_programs() -> int:
    processors = 1 if INTERPRETED else torch.cuda.get_device_properties().multi_processor_count
    return _PROGRAMS_A_PROCESSOR * processors


class KernelBackend(BatchedBackend):
    def __init__(self, task: TrainingTask) -> None:
        super().__init__(task, TorchArrays())
        options = task.options
        self._settings = kernel.kernel_settings(options, task.inputs.shape[1])
        self._bands = 1 if options.cbow else math.ceil((2 * options.window + 1) / BAND)
        self.rounds = self._bands * math.ceil(options.negative / _NEGATIVES_A_ROUND)
        self.programs = positions_at_once(task, TILE, TILE * most_programs()) // TILE
        growth = 2 * options.window + 1 if options.boundaries == "pad" else 1
        items = len(task.bags.rows) // task.words + self.rounds * TARGETS // TILE
        self.chunk_tokens = min(
            _CHUNK_TOKENS,
            task.tokens // _CHUNKS_AN_EPOCH,
            _CHUNK_ITEMS // (growth * items),
            2**30 // (growth * int(self._bag_sizes.max())),  # the kernel indexes members with 32 bits
        )

    def _train(self, windows: Windows, first_rate: float, last_rate: float) -> Array:
        options, length = self._options, len(windows.tokens)
        members = self._members(windows.tokens)
        draws = math.ceil(length / TILE) * self.rounds * (TARGETS - self._settings["POSITIVES"])
        most_pairs = 2 * options.window if options.cbow else BAND - 1
        losses = torch.empty(self.programs, device=self._arrays.device)
        lists = windows.tokens, windows.firsts, windows.lasts, members.offsets, members.rows
        kernel.train_tiles[(self.programs,)](
            *(indexes.int() for indexes in lists),
            members.weights,
            self._negatives(draws).int(),
            *self.read,
            *self.written,
            *self._rate_caps(windows, self.programs * TILE, TILE, most_pairs),
            losses,
            length,
            options.window,
            self._bands,
            self.rounds,
            int(options.combine == "sum"),
            float(options.negative),
            float(first_rate),
            float(last_rate),
            **self._settings,
        )
        return losses.sum()
