"""What a job does: make embeddings, then publish them."""

from pathlib import Path
from typing import Any

from nearword.formats.importing import import_model
from nearword.learning import Learned, learn
from nearword.options import Options
from nearword.progress import Progress
from nearword.registry.jobs import Job, upload_key
from nearword.registry.names import parse_reference
from nearword.registry.registry import Registry
from nearword.text.readers import CorpusFile, Reader, ReadOptions
from nearword_worker.publishing import publish


def do_job(registry: Registry, job: Job, scratch: str, progress: Progress, facts: dict[str, Any]) -> None:
    """`facts` is what `progress` has been told so far; the job ends with it."""
    uploads = registry.store.fetch(upload_key(job.id))
    files = [CorpusFile(uploads / str(number), name) for number, name in enumerate(job.request.files)]
    make = _train if job.kind == "train" else _import
    publish(
        registry, job, make(registry, job, files, Path(scratch), progress), Path(scratch), progress, facts
    )


def _train(
    registry: Registry, job: Job, files: list[CorpusFile], scratch: Path, progress: Progress
) -> Learned:
    base = None
    if job.request.base:
        located = registry.versions.catalog().locate(parse_reference(job.request.base))
        base = registry.open_model(located.location).stored
    reader = Reader(ReadOptions(**job.request.reading), registry.limits, progress)
    learned = learn(reader, reader.files(files), Options(**job.request.options), scratch, base)
    learned.origin["base"] = job.request.base
    return learned


def _import(
    registry: Registry, job: Job, files: list[CorpusFile], scratch: Path, progress: Progress
) -> Learned:
    return import_model(files[0], scratch, registry.limits, progress)
