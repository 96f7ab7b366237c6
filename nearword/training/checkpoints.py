"""Saves the tables in mid-training, so that a run that is cut short can go on from there."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from nearword.text.encoded import EncodedCorpus
from nearword.training.backend import Problem


@dataclass
class Course:
    """How far training has come."""

    done: float = 0  # in epochs
    losses: list[float] = field(default_factory=list)  # of the finished epochs
    total: float = 0  # the loss so far in this epoch
    examples: int = 0


class Shelf(Protocol):
    """Where checkpoints are kept, and how often."""

    def due(self) -> bool: ...

    def keep(self, write: Callable[[Path], None], size: int) -> None:
        """Has an empty folder filled with about `size` bytes, and keeps it."""

    def latest(self) -> Path | None: ...


class Checkpoints:
    def __init__(self, shelf: Shelf, problem: Problem, corpus: EncodedCorpus) -> None:
        self.due = shelf.due
        self._shelf = shelf
        self._tables = {"inputs.npy": problem.inputs, "outputs.npy": problem.outputs}
        # Another machine may go on, with its own threads and device.
        options = replace(problem.options, threads=1, device="cpu").as_dict()
        digest = hashlib.sha256(json.dumps([options, problem.inputs.shape, corpus.words]).encode())
        digest.update(corpus.counts.tobytes())
        self._fingerprint = digest.hexdigest()

    def save(self, course: Course) -> None:
        def write(folder: Path) -> None:
            for name, table in self._tables.items():
                np.save(folder / name, table, allow_pickle=False)
            (folder / "course.json").write_text(json.dumps({self._fingerprint: asdict(course)}))

        self._shelf.keep(write, sum(table.nbytes for table in self._tables.values()))

    def restore(self) -> Course:
        """Fills the tables from the latest checkpoint, unless that was of another corpus or other options."""
        folder = self._shelf.latest()
        saved = json.loads((folder / "course.json").read_text()).get(self._fingerprint) if folder else None
        if not (folder and saved):
            return Course()
        for name, table in self._tables.items():
            table[:] = np.load(folder / name, mmap_mode="r", allow_pickle=False)
        return Course(**saved)
