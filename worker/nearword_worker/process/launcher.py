"""The supervisor's end of a job's process: starts it, hears its reports and kills it."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

import psutil

from nearword.db.jobs import Job
from nearword.errors import NearwordError
from nearword.settings import Settings
from nearword_worker.process.child import run_attempt

# Importing takes longer than a small job, so jobs are forked from a server that has done it. macOS's own
# libraries are not safe after a fork.
_CONTEXT: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
_CONTEXT.set_forkserver_preload(["nearword_worker.process.preload"])
_KEY_VARIABLES = ("NEARWORD_READ_KEYS", "NEARWORD_WRITE_KEYS", "NEARWORD_API_KEY")


def cpu_seconds(pid: int) -> float:
    """With its descendants', since a job may be waiting for a compiler that it started."""
    process = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:4]) for each in [process, *process.children(recursive=True)])


class JobProcess:
    def __init__(self, settings: Settings, job: Job, scratch: Path) -> None:
        self.facts: dict[str, Any] = {}
        self.error: NearwordError | None = None
        self.status = 1  # as subprocess gives it, once `ended` is set
        self.ended, self._started = threading.Event(), threading.Event()
        self._cpu_seconds, self._active_at = 0.0, time.monotonic()
        settings = settings.model_copy(update={"read_keys": [], "write_keys": []})
        reports, channel = _CONTEXT.Pipe(duplex=False)
        self._process = _CONTEXT.Process(target=run_attempt, args=(settings, job, scratch, channel))
        # In a thread, since the first start waits for the imports, and the lease must be renewed meanwhile.
        threading.Thread(target=self._run, args=(reports, channel), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._started.wait()
        self._kill()
        self.ended.wait()

    def idle_seconds(self) -> float:
        if not self._started.is_set():
            self._active_at = time.monotonic()
        with suppress(psutil.NoSuchProcess):
            if (used := cpu_seconds(self._process.pid)) != self._cpu_seconds:
                self._cpu_seconds, self._active_at = used, time.monotonic()
        return time.monotonic() - self._active_at

    def _kill(self) -> None:
        if pid := self._process.pid:
            self._process.kill()  # it may not have a group of its own yet
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)  # with any compiler that it started

    def _run(self, reports: Connection, channel: Connection) -> None:
        os.environ["PYTHONSAFEPATH"] = "1"  # or the server would import from the working folder
        for name in list(os.environ):  # the server inherits them, and jobs read untrusted files
            if name.upper() in _KEY_VARIABLES:
                del os.environ[name]
        try:
            with reports:
                with channel:
                    self._process.start()
                self._started.set()
                self._listen(reports)
            self._process.join()
            self.status = self._process.exitcode
        finally:
            self._started.set()
            self.ended.set()

    def _listen(self, reports: Connection) -> None:
        with suppress(EOFError, OSError):  # the process has ended, and its exit status says why
            while True:
                if isinstance(report := reports.recv(), NearwordError):
                    self.error = report
                else:
                    self.facts = report
