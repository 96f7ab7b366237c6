"""The worker inside `nearword serve`: one thread that takes jobs from SQL in order."""

import logging
import threading

from nearword.registry.registry import Registry
from nearword_worker.supervisor import run
from nearword_worker.sweeper import sweep

_POLL_SECONDS = 1.0
log = logging.getLogger(__name__)


def work(registry: Registry, wake: threading.Event, stopping: threading.Event) -> None:
    """Runs until `stopping` is set. Setting `wake` saves the wait for the next poll."""
    while not stopping.is_set():
        wake.clear()
        try:
            sweep(registry)
            if queued := [job for job in registry.jobs.unfinished() if job.state == "queued"]:
                run(registry, queued[0].id, stopping)
                continue
        except Exception:
            log.exception("The embedded worker failed; it will try again")
        wake.wait(_POLL_SECONDS)
