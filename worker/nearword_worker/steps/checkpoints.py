"""Keeps a job's latest checkpoint in the store, where any worker finds it."""

import logging
import shutil
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from nearword.db.jobs import Job
from nearword.errors import NearwordError
from nearword.logs import with_cause
from nearword.registry import Registry
from nearword.storage.keys import CHECKPOINTS, checkpoint_key, job_of
from nearword.storage.store import Store

_MOST_SHARE = 0.1  # of the time, spent on saving
log = logging.getLogger(__name__)


class JobCheckpoints:
    """A checkpoint only saves time, so failing to write or read one never fails the job."""

    def __init__(self, registry: Registry, job: Job, scratch: Path) -> None:
        self._registry, self._scratch, self._seconds = registry, scratch, registry.settings.checkpoint_seconds
        self._store_without_retries = Registry(registry.settings).store  # training must not wait to save
        self._job_id, self._attempt, self._numbers = job.id, job.attempt, count()
        self._due_at = time.monotonic() + self._seconds

    def due(self) -> bool:
        return time.monotonic() > self._due_at

    def keep(self, write: Callable[[Path], None], size: int) -> None:
        store, folder, began = self._store_without_retries, self._scratch / "checkpoint", time.monotonic()
        key = checkpoint_key(self._job_id, self._attempt, next(self._numbers))
        try:
            store.check_space(size)
            folder.mkdir()
            write(folder)
            store.put(folder, key)
            log.info("Kept a checkpoint")
            for earlier in self._keys(store):
                if earlier < key:
                    store.delete(earlier)
        except (NearwordError, OSError) as error:
            log.warning("Could not keep a checkpoint: %s", with_cause(error))
            shutil.rmtree(folder, ignore_errors=True)
        now = time.monotonic()
        self._due_at = now + max(self._seconds, (now - began) / _MOST_SHARE)

    def latest(self) -> Path | None:
        registry = self._registry
        for key in self._keys(registry.store) if self._attempt > 1 else ():
            try:
                folder = registry.store.fetch_checked(key, self._scratch)
            except NearwordError as error:  # such as one that was cut short
                log.warning("Passing over a checkpoint: %s", with_cause(error))
            else:
                log.info("Going on from a checkpoint")
                return folder
        return None

    def _keys(self, store: Store) -> list[str]:
        """The newest first."""
        keys = store.keys(CHECKPOINTS)
        return sorted((key for key in keys if job_of(key) == self._job_id), reverse=True)
