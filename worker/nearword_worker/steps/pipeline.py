"""What a job does: make embeddings, then publish them."""

from pathlib import Path
from typing import Any

from nearword.corpus.reading.readers import CorpusFile, Reader, ReadOptions
from nearword.db.jobs import Job
from nearword.db.uploads import upload_key
from nearword.formats.importing import import_model
from nearword.learning import learn
from nearword.model.unindexed import UnindexedModel
from nearword.options import Options
from nearword.progress import Progress
from nearword.registry import Registry
from nearword_worker.steps.checkpoints import JobCheckpoints
from nearword_worker.steps.publishing import publish


def do_job(registry: Registry, job: Job, scratch: Path, progress: Progress, facts: dict[str, Any]) -> None:
    """`facts` is what `progress` has been told so far; the job ends with it."""
    files = _files(registry, job, scratch)
    make = _train if job.kind == "train" else _import
    publish(registry, job, make(registry, job, files, scratch, progress), scratch, progress, facts)


def _files(registry: Registry, job: Job, scratch: Path) -> list[CorpusFile]:
    if job.request.uris:
        return registry.corpora.copy(job.request.uris, scratch / "corpora")
    uploads = registry.store.fetch_checked(upload_key(job.id), scratch)
    return [CorpusFile(uploads / str(number), name) for number, name in enumerate(job.request.files)]


def _train(
    registry: Registry, job: Job, files: list[CorpusFile], scratch: Path, progress: Progress
) -> UnindexedModel:
    base = registry.open_version(job.request.base).stored if job.request.base else None
    reader = Reader(ReadOptions(**job.request.reading), registry.limits, progress)
    learned = learn(
        reader,
        reader.files(files),
        Options(**job.request.options),
        scratch,
        base,
        JobCheckpoints(registry, job, scratch),
    )
    learned.origin["base"] = job.request.base
    return learned


def _import(
    registry: Registry, job: Job, files: list[CorpusFile], scratch: Path, progress: Progress
) -> UnindexedModel:
    return import_model(files[0], scratch, registry.limits, progress)
