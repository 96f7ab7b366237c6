"""Jobs and versions made in the test's own process, without a service."""

from nearword.db.jobs import JobRequest, new_job_id
from nearword.db.names import parse_reference
from nearword.outages import outage_retries
from nearword.progress import no_progress
from nearword.registry import Registry
from nearword.settings import Settings
from nearword_worker.steps.publishing import publish
from tests.support.planted import TEXTS, learn_texts
from tests.support.server import QUICK


def open_registry(data_dir, **settings):
    settings = Settings(data_dir=data_dir, **settings)
    registry = Registry(settings, outage_retries(settings))
    registry.database.migrate()
    return registry


def submit(registry, model="m", once=None, files=()):
    job_id = new_job_id()
    registry.uploads.begin(job_id)
    return registry.jobs.submit(job_id, "train", model, JobRequest(files=files, promote="always"), once)


def start(registry, model="m"):
    return registry.jobs.claim(submit(registry, model).id)


def finish(registry, job, progress=no_progress, learned=None):
    with registry.store.scratch(new_job_id()) as scratch:
        publish(registry, job, learned or learn_texts(TEXTS, **QUICK), scratch, progress, {})
    return registry.jobs.get(job.id)


def damage(registry, reference, name="vectors.npy"):
    """Zeroes the end of one of a version's files on this machine. Returns the file and what it held."""
    location = registry.versions.catalog().locate(parse_reference(reference)).location
    path = registry.store.fetch(location) / name
    good = path.read_bytes()
    path.unlink()  # so that a process that has it mapped keeps the good one
    path.write_bytes(good[:-40] + bytes(40))
    return path, good
