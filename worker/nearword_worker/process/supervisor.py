"""Runs one job in a subprocess, holding its lease, so that a crash or a cancel ends with the process."""

import logging
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from nearword.db.jobs import Job
from nearword.errors import OutOfSpace, Unavailable
from nearword.limits import MIB
from nearword.logs import log_context
from nearword.outages import outage_retries
from nearword.registry import Registry
from nearword_worker.process.launcher import JobProcess

_TICK_SECONDS = 0.25
log = logging.getLogger(__name__)


def run(registry: Registry, job_id: str, stopping: threading.Event, gpu: bool = True) -> bool:
    """False, and does nothing, unless the job is queued. If `stopping` is set, it goes back to the queue."""
    job = None if stopping.is_set() else registry.jobs.claim(job_id)
    if job is None:
        return False
    if not gpu and job.request.options.get("device") == "auto":
        job.request.options["device"] = "cpu"
    context = log_context.set({"job": job.id})
    log.info("Job started", extra={"facts": {"model": job.model, "attempt": job.attempt}})
    try:
        outage_retries(registry.settings, stopping)(_attempt(registry, job, stopping))
        ended = registry.jobs.get(job.id)
        log.info("Job %s", ended.state, extra={"facts": {"version": ended.version, "error": ended.error}})
    finally:
        log_context.reset(context)
    return True


def _attempt(registry: Registry, job: Job, stopping: threading.Event) -> Callable[[], None]:
    """Returns what is left to write to the job's row, once the process and its files are gone."""
    jobs, store = registry.jobs, registry.store
    try:
        store.check_space()
        with (
            store.scratch(f"{job.id}-{job.attempt}") as scratch,
            JobProcess(registry.settings, job, scratch) as child,
        ):
            while not child.ended.wait(_TICK_SECONDS):
                if stopping.is_set():
                    return partial(jobs.release, job)
                with suppress(Unavailable):  # the job goes on through a database outage
                    if not jobs.renew(job, **child.facts):
                        return lambda: None
                store.check_space()
                if child.idle_seconds() > registry.settings.stall_seconds:
                    return partial(jobs.record_crash, job, "its process stopped making progress")
            if child.error:
                return partial(jobs.fail, job, child.error, **child.facts)
            if child.status:
                store.check_space(MIB)  # libraries report a full disk in many ways, and a mapping by SIGBUS
                return partial(jobs.record_crash, job, _exit_cause(child.status))
            return lambda: None
    except (OutOfSpace, Unavailable) as error:  # of the worker's own disk
        return partial(jobs.fail, job, error)


def _exit_cause(status: int) -> str:
    if status == -signal.SIGKILL:
        return "its process was killed, which usually means that memory ran out"
    if status < 0:
        return f"its process died of {signal.Signals(-status).name}"
    return "its process met an internal error, which is in the worker's log"
