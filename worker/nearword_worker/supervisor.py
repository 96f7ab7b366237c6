"""Runs one job in a subprocess, holding its lease, so that a crash or a cancel ends with the process."""

import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import psutil

from nearword.errors import NearwordError, error_kind
from nearword.registry.jobs import Job
from nearword.registry.registry import Registry

_TICK_SECONDS = 0.25


def run(registry: Registry, job_id: str, stopping: threading.Event) -> None:
    """Does nothing unless the job is queued. If `stopping` is set, the job goes back to the queue."""
    job = registry.jobs.claim(job_id)
    if job is None:
        return
    with (
        registry.store.scratch(f"{job.id}-{job.attempt}") as scratch,
        _Child(registry, job, scratch) as child,
    ):
        while not child.ended.wait(_TICK_SECONDS):
            if stopping.is_set():
                return registry.jobs.release(job)
            if not registry.jobs.renew(job, **child.facts):
                return None
            if child.idle_seconds() > registry.settings.stall_seconds:
                return registry.jobs.record_crash(job, "its process stopped making progress")
        if child.error:
            registry.jobs.fail(job, child.error, **child.facts)
        elif status := child.process.wait():
            registry.jobs.record_crash(job, _exit_cause(status))


class _Child:
    def __init__(self, registry: Registry, job: Job, scratch: Path) -> None:
        self.facts: dict[str, Any] = {}
        self.error: NearwordError | None = None
        self.ended = threading.Event()
        # Its own session keeps a terminal's Ctrl-C from it: the supervisor decides how it ends.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "nearword_worker.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._cpu_seconds, self._active_at = 0.0, time.monotonic()
        order = {
            "settings": registry.settings.model_dump(mode="json"),
            "job": job.model_dump(),
            "scratch": str(scratch),
        }
        threading.Thread(target=self._converse, args=(order,), daemon=True).start()

    def __enter__(self) -> "_Child":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.ended.wait()
        self.process.communicate()

    def idle_seconds(self) -> float:
        cpu_seconds = sum(psutil.Process(self.process.pid).cpu_times()[:2])
        if cpu_seconds != self._cpu_seconds:
            self._cpu_seconds, self._active_at = cpu_seconds, time.monotonic()
        return time.monotonic() - self._active_at

    def _converse(self, order: dict[str, Any]) -> None:
        assert self.process.stdin and self.process.stdout
        try:
            self.process.stdin.write(json.dumps(order).encode() + b"\n")
            self.process.stdin.flush()
            for line in self.process.stdout:
                message = json.loads(line)
                self.facts = message.get("facts", self.facts)
                if "error" in message:
                    kind, code, detail = message["error"]
                    self.error = error_kind(kind)(code, detail)
        finally:
            self.ended.set()


def _exit_cause(status: int) -> str:
    if status == -signal.SIGKILL:
        return "its process was killed, which usually means that memory ran out"
    if status < 0:
        return f"its process died of {signal.Signals(-status).name}"
    return "its process met an internal error, which is in the worker's log"
