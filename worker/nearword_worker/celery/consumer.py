"""`nearword worker`: takes jobs from Celery's queues, one at a time."""

import logging
import sys
import threading
from collections.abc import Collection
from contextlib import suppress
from typing import Any
from uuid import uuid4

from celery import signals

from nearword.choices import Queue
from nearword.db.workers import queue_for
from nearword.errors import InvalidInput, OutOfSpace, Unavailable
from nearword.periodic import PeriodicTask, running
from nearword.registry import Registry
from nearword.settings import Settings
from nearword.training.devices import gpu_problem
from nearword_worker.celery.broker import TASK, Broker, queue_name
from nearword_worker.process.supervisor import run
from nearword_worker.sweeper import Sweeper

log = logging.getLogger(__name__)


def consume(settings: Settings, queues: Collection[Queue]) -> None:
    """With no `queues`, takes the CPU's, and the GPU's if this machine has one that works."""
    if not settings.broker_url:
        raise InvalidInput(
            "bad_setting", "A worker needs NEARWORD_BROKER_URL. Without it, `nearword serve` runs the jobs."
        )
    registry = Registry(settings)
    registry.database.migrate()
    _Consumer(registry, _usable(queues)).start()


def _usable(queues: Collection[Queue]) -> set[Queue]:
    if queues and "gpu" not in queues:
        return set(queues)
    if not (problem := gpu_problem()):
        return set(queues or ("cpu", "gpu"))
    if queues:
        raise Unavailable("no_gpu", f"--queue gpu cannot be used: {problem}.")
    log.info("No GPU is used: %s", problem)
    return {"cpu"}


class _Consumer:
    def __init__(self, registry: Registry, queues: set[Queue]) -> None:
        self._registry, self._queues, self._name = registry, queues, uuid4().hex
        self._broker, self._sweeper = Broker(registry), Sweeper(registry)
        self._stopping, self._busy = threading.Event(), threading.Lock()
        self._disk_is_usable = True

    def start(self) -> None:
        @self._broker.celery.task(name=TASK)
        def run_job(job_id: str) -> None:
            with self._busy:
                self._wait_for_disk()
                if run(self._registry, job_id, self._stopping, gpu="gpu" in self._queues):
                    self._sweeper.sweep_soon()

        def stop(**_: Any) -> None:
            self._stopping.set()

        signals.setup_logging.connect(lambda **_: None, weak=False)  # keeps Celery from replacing ours
        signals.worker_shutting_down.connect(stop)
        worker = self._broker.celery.Worker(
            queues=[queue_name(queue) for queue in self._queues],
            pool="threads",
            concurrency=1,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )
        log.info("Taking jobs", extra={"facts": {"queues": sorted(self._queues)}})
        check_in = PeriodicTask(self._check_in, self._registry.settings.lease_seconds / 10)
        try:
            with running([check_in, *self._sweeper.tasks], self._stopping):
                worker.start()
        finally:
            with suppress(Unavailable):
                self._registry.workers.check_in(self._name, ())
        sys.exit(worker.exitcode)

    def _wait_for_disk(self) -> None:
        """Keeps the message meanwhile, and so is sent no other. Idle workers announce its job again."""
        store = self._registry.store
        while not self._stopping.is_set():
            try:
                with store.scratch(self._name):
                    store.check_space()
            except (OutOfSpace, Unavailable) as error:
                if self._disk_is_usable:
                    log.error("Leaving jobs to other workers: %s", error)
                self._disk_is_usable = False
                self._stopping.wait(1)
            else:
                self._disk_is_usable = True
                return

    def _check_in(self) -> None:
        """Says that this worker is alive. If it is idle while a job waits, that job's message was lost."""
        registry = self._registry
        with self._broker.connected():
            registry.workers.check_in(self._name, self._queues if self._disk_is_usable else ())
        if not self._busy.locked():
            alive = registry.workers.alive()
            for job in registry.jobs.queued():
                if (queue := queue_for(job, alive)) in self._queues:
                    return self._broker.send(job.id, queue)
