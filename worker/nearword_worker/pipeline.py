"""What a job does: make embeddings, then publish them."""

from pathlib import Path
from typing import Any

from nearword.formats.importing import import_model
from nearword.learning import Learned, learn
from nearword.options import Options
from nearword.progress import Progress
from nearword.registry.jobs import Job
from nearword.registry.names import parse_reference
from nearword.registry.registry import Registry
from nearword.registry.uploads import upload_key
from nearword.text.readers import CorpusFile, Reader, ReadOptions
from nearword_worker.outages import patiently
from nearword_worker.publishing import publish
from nearword_worker.shelf import StoreShelf


def do_job(registry: Registry, job: Job, scratch: str, progress: Progress, facts: dict[str, Any]) -> None:
    """`facts` is what `progress` has been told so far; the job ends with it."""
    folder = Path(scratch)
    files = patiently(registry, lambda: _files(registry, job, folder))
    make = _train if job.kind == "train" else _import
    publish(registry, job, make(registry, job, files, folder, progress), folder, progress, facts)


def _files(registry: Registry, job: Job, scratch: Path) -> list[CorpusFile]:
    if job.request.uris:
        return registry.corpora.copy(job.request.uris, scratch / "corpora")
    uploads = registry.store.fetch(upload_key(job.id), scratch)
    return [CorpusFile(uploads / str(number), name) for number, name in enumerate(job.request.files)]


def _train(
    registry: Registry, job: Job, files: list[CorpusFile], scratch: Path, progress: Progress
) -> Learned:
    base = None
    if job.request.base:
        located = patiently(registry, registry.versions.catalog).locate(parse_reference(job.request.base))
        base = patiently(registry, lambda: registry.open_model(located.location)).stored
    reader = Reader(ReadOptions(**job.request.reading), registry.limits, progress)
    learned = learn(
        reader,
        reader.files(files),
        Options(**job.request.options),
        scratch,
        base,
        StoreShelf(registry, job, scratch),
    )
    learned.origin["base"] = job.request.base
    return learned


def _import(
    registry: Registry, job: Job, files: list[CorpusFile], scratch: Path, progress: Progress
) -> Learned:
    return import_model(files[0], scratch, registry.limits, progress)
