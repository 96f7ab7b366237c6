"""Puts right what crashes leave behind, and removes files that nothing needs."""

from nearword.errors import NotFound
from nearword.registry.jobs import UNFINISHED
from nearword.registry.registry import Registry


def sweep(registry: Registry) -> None:
    registry.jobs.requeue_lapsed()
    store = registry.store
    # In this order, a folder that is being published is always seen as a job's or as a version's.
    keys = [key for prefix in ("uploads", "scratch", "models") for key in store.keys(prefix)]
    unfinished = {job.id for job in registry.jobs.unfinished()}
    entries = registry.versions.catalog().entries.values()
    published = {location for entry in entries for location in entry.locations.values()}
    for key in keys:
        job_id = key.partition("/")[2].partition("-")[0]
        if key not in published and job_id not in unfinished and _has_ended(registry, job_id):
            store.delete(key)


def _has_ended(registry: Registry, job_id: str) -> bool:
    """Files of a job that this database does not know are left alone: it may be the wrong database."""
    try:
        job = registry.jobs.get(job_id)
    except NotFound:
        return False
    return job.state not in UNFINISHED
