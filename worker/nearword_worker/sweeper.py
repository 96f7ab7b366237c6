"""Puts right what crashes leave behind, removes unneeded files and sends notices. Every process runs one."""

import logging
import time

from nearword.db.jobs import UNFINISHED
from nearword.errors import NotFound
from nearword.periodic import PeriodicTask
from nearword.registry import Registry
from nearword.storage.keys import AREAS, job_of, upload_key, upload_of
from nearword_worker.webhook import notify

log = logging.getLogger(__name__)


class Sweeper:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._lease_seconds = registry, registry.settings.lease_seconds
        self._lapsed_since: dict[tuple[str, int], float] = {}
        self._files = PeriodicTask(self.sweep_files, registry.settings.sweep_seconds)
        self.tasks = [PeriodicTask(self.requeue_lapsed, self._lease_seconds / 20), self._files]
        if url := registry.settings.webhook_url:
            self._webhook_url = str(url)
            self.tasks.append(PeriodicTask(self.notify, self._lease_seconds / 20))

    def sweep_soon(self) -> None:
        self._files.wake.set()

    def requeue_lapsed(self) -> None:
        """Allows a little grace: after a database outage every lease has lapsed, with its worker alive."""
        lapsed = {(job.id, job.attempt): job for job in self._registry.jobs.lapsed()}
        now = time.monotonic()
        self._lapsed_since = {attempt: self._lapsed_since.get(attempt, now) for attempt in lapsed}
        for attempt, job in lapsed.items():
            if now - self._lapsed_since[attempt] > self._lease_seconds / 8:
                log.warning("A worker stopped answering", extra={"facts": {"job": job.id}})
                self._registry.jobs.requeue_if_lapsed(job)

    def notify(self) -> None:
        notify(self._registry.jobs, self._webhook_url, self._registry.settings.sweep_seconds)

    def sweep_files(self) -> None:
        """Files that this database has no record of are left alone: it may be the wrong database."""
        registry, store = self._registry, self._registry.store

        keys = [key for area in AREAS for key in store.keys(area)]
        published = registry.versions.catalog().locations()
        ended = [key for key in keys if key not in published and self._has_ended(key)]
        restoring = registry.uploads.pending()
        ended = [key for key in ended if upload_of(key) not in restoring]
        catalog = registry.versions.catalog()  # again, since a job may have ended by publishing its folder
        for key in set(ended) - catalog.locations():
            store.delete(key)
        for job_id in registry.uploads.abandoned():
            store.delete(upload_key(job_id))
            registry.uploads.forget(job_id)
        store.tidy(catalog.locations(), {located.location for located in catalog.live()})

    def _has_ended(self, key: str) -> bool:
        try:
            return self._registry.jobs.get(job_of(key)).state not in UNFINISHED
        except NotFound:
            return False
