"""The worker inside `nearword serve`: one thread that takes jobs from SQL in order."""

import threading
from functools import cache

from nearword.db.jobs import Job
from nearword.periodic import PeriodicTask
from nearword.registry import Registry
from nearword.training.devices import gpu_problem
from nearword_worker.process.supervisor import run
from nearword_worker.sweeper import Sweeper


class EmbeddedWorker:
    def __init__(self, registry: Registry, sweeper: Sweeper, stopping: threading.Event) -> None:
        self._registry, self._sweeper, self._stopping = registry, sweeper, stopping
        self._prove_gpu = cache(gpu_problem)  # before the first job, so that all inherit the verdict
        self.task = PeriodicTask(self.work, 1)

    def announce(self, job: Job) -> None:
        self.task.wake.set()

    def work(self) -> None:
        self._prove_gpu()
        while not self._stopping.is_set() and (queued := self._registry.jobs.queued()):
            run(self._registry, queued[0].id, self._stopping)
            self._sweeper.sweep_soon()
