"""Keeps a job's latest checkpoint in the store, where any worker finds it."""

import logging
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

from nearword.errors import NearwordError, Unavailable
from nearword.registry.jobs import Job
from nearword.registry.registry import Registry
from nearword_worker.logs import with_cause
from nearword_worker.outages import patiently

_MOST_SHARE = 0.1  # of the time, spent on saving
log = logging.getLogger(__name__)


class StoreShelf:
    """A checkpoint only saves time, so failing to write or read one never fails the job."""

    def __init__(self, registry: Registry, job: Job, scratch: Path) -> None:
        self._registry, self._job, self._scratch = registry, job, scratch
        self._key, self._due_at = job.checkpoint, time.monotonic() + registry.settings.checkpoint_seconds

    def due(self) -> bool:
        return time.monotonic() > self._due_at

    def keep(self, write: Callable[[Path], None]) -> None:
        registry, folder, began = self._registry, self._scratch / "checkpoint", time.monotonic()
        key = f"checkpoints/{self._job.id}-{uuid4().hex}"
        try:
            folder.mkdir()
            write(folder)
            registry.store.put(folder, key)
            if registry.jobs.renew(self._job, checkpoint=key):
                earlier, self._key = self._key, key
                if earlier:
                    registry.store.delete(earlier)
        except (NearwordError, OSError) as error:
            log.warning("No checkpoint was kept: %s", with_cause(error))
            shutil.rmtree(folder, ignore_errors=True)
        now = time.monotonic()
        self._due_at = now + max(registry.settings.checkpoint_seconds, (now - began) / _MOST_SHARE)

    def latest(self) -> Path | None:
        if not (key := self._key):
            return None
        try:
            folder = patiently(self._registry, lambda: self._registry.store.fetch(key, self._scratch))
        except Unavailable as error:
            log.warning("Starting afresh: %s", with_cause(error))
            return None
        log.info("Going on from a checkpoint")
        return folder
