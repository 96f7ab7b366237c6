"""Saves the tables in mid-training, so that a run that is cut short can go on from there."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.training.backend import TrainingTask

_STATE = "state.json"


@dataclass
class TrainingState:
    """How far training has come."""

    done: float = 0  # in epochs
    losses: list[float] = field(default_factory=list)  # of the finished epochs
    total: float = 0  # the loss so far in this epoch
    examples: int = 0


class CheckpointStore(Protocol):
    """Where checkpoints are kept, and how often."""

    def due(self) -> bool: ...

    def keep(self, write: Callable[[Path], None], size: int) -> None:
        """Has an empty folder filled with about `size` bytes, and keeps it."""

    def latest(self) -> Path | None: ...


class Checkpoints:
    def __init__(self, store: CheckpointStore, task: TrainingTask, corpus: EncodedCorpus) -> None:
        self.due = store.due
        self._store = store
        self._tables = {"inputs.npy": task.inputs, "outputs.npy": task.outputs}
        # Another machine may go on, with its own threads and device.
        options = replace(task.options, threads=1, device="cpu").as_dict()
        digest = hashlib.sha256(json.dumps([options, task.inputs.shape, corpus.words]).encode())
        digest.update(corpus.counts.tobytes())
        self._fingerprint = digest.hexdigest()

    def save(self, state: TrainingState) -> None:
        def write(folder: Path) -> None:
            for name, table in self._tables.items():
                np.save(folder / name, table, allow_pickle=False)
            (folder / _STATE).write_text(json.dumps({self._fingerprint: asdict(state)}))

        self._store.keep(write, sum(table.nbytes for table in self._tables.values()))

    def restore(self) -> TrainingState:
        """Fills the tables from the latest checkpoint, unless that was of another corpus or other options."""
        folder = self._store.latest()
        if not (folder and (folder / _STATE).exists()):
            return TrainingState()
        if not (saved := json.loads((folder / _STATE).read_text()).get(self._fingerprint)):
            return TrainingState()
        for name, table in self._tables.items():
            table[:] = np.load(folder / name, mmap_mode="r", allow_pickle=False)
        return TrainingState(**saved)
