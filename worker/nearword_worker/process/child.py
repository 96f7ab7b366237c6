"""One attempt at one job, inside its own process."""

import ctypes
import fcntl
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from nearword.db.jobs import Job
from nearword.errors import NearwordError, TooLarge
from nearword.logs import log_context, start_logging
from nearword.outages import outage_retries
from nearword.registry import Registry
from nearword.settings import Settings
from nearword.storage.store import as_full_disk
from nearword_worker.steps.pipeline import do_job

_PR_SET_PDEATHSIG, _PR_SET_NAME = 1, 15
_REPORT_SECONDS = 0.1
# Where each phase begins and ends in the job's overall progress.
_PHASES = {
    "reading": (0.0, 0.1),
    "counting": (0.1, 0.12),
    "training": (0.12, 0.8),
    "logs": (0.8, 0.83),
    "teaching": (0.83, 0.92),
    "importing": (0.0, 0.7),
    "indexing": (0.92, 0.96),
    "evaluating": (0.96, 0.98),
    "publishing": (0.98, 1.0),
}


class Reporter:
    def __init__(self, channel: Connection) -> None:
        self.facts: dict[str, Any] = {}
        self._channel, self._sent_at = channel, 0.0

    def __call__(self, phase: str, done: float, **facts: Any) -> None:
        begin, end = _PHASES[phase]
        is_news = phase != self.facts.get("phase") or facts.keys() - {"words_per_second"}
        overall = max(self.facts.get("progress", 0), round(begin + done * (end - begin), 4))
        self.facts.update(facts, phase=phase, progress=overall)
        if is_news or time.monotonic() > self._sent_at + _REPORT_SECONDS:
            self._sent_at = time.monotonic()
            self._channel.send(self.facts)


def run_attempt(settings: Settings, job: Job, scratch: Path, channel: Connection) -> None:
    """Sends the job's facts as they change, and any error that has an explanation. Any other is a crash."""
    os.setpgid(0, 0)  # keeps a terminal's Ctrl-C away; a new session would make Linux ignore the niceness
    os.nice(10)  # lookups on the same machine come first
    os.environ.setdefault("TORCH_ALLOW_TF32_CUBLAS_OVERRIDE", "1")  # tensor cores, in this process alone
    _die_with_supervisor()
    start_logging(settings.log_level)
    log_context.set({"job": job.id})
    reporter = Reporter(channel)
    try:
        do_job(Registry(settings, outage_retries(settings)), job, scratch, reporter, reporter.facts)
    except Exception as cause:
        if not (error := _explained(cause)):
            logging.getLogger(__name__).exception("The job crashed")
            os._exit(1)
        channel.send(error)
    os._exit(0)  # without waiting for threads that an error has left behind


def _die_with_supervisor() -> None:
    supervisor = multiprocessing.parent_process()
    assert supervisor
    if sys.platform == "linux":
        # The kernel does the killing, which works even if this process is stopped, or holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_NAME, b"nearword-job")
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # with the fork server
        fcntl.fcntl(supervisor.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(supervisor.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(supervisor.sentinel, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        supervisor.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _explained(error: Exception) -> NearwordError | None:
    if isinstance(error, NearwordError):
        return error
    if isinstance(error, MemoryError):
        return TooLarge("not_enough_memory", "The job ran out of memory. Lower `dim` or raise `min_count`.")
    return as_full_disk(error)
