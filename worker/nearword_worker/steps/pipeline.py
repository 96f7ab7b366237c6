"""What a job does: make embeddings, then publish them."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from nearword.corpus.reading.readers import CorpusFile, Reader, ReadOptions
from nearword.db.jobs import Job
from nearword.formats.importing import import_model
from nearword.learning import continuing_options, learn
from nearword.options import Options
from nearword.progress import Progress
from nearword.registry import Registry
from nearword.search.building.unindexed import UnindexedModel
from nearword.search_logs.reading import Logs
from nearword.storage.keys import upload_key
from nearword_worker.steps.checkpoints import JobCheckpoints
from nearword_worker.steps.publishing import publish


def do_job(registry: Registry, job: Job, scratch: Path, progress: Progress, facts: dict[str, Any]) -> None:
    """`facts` is what `progress` has been told so far; the job ends with it."""
    files = _files(registry, job, scratch)
    if job.kind == "train":
        learned = _train(registry, job, files, scratch, progress)
    else:
        learned = import_model(files["file"][0], scratch, registry.limits, progress)
    publish(registry, job, learned, scratch, progress, facts)


def _files(registry: Registry, job: Job, scratch: Path) -> dict[str, list[CorpusFile]]:
    """By the part that they were sent as."""
    request, files = job.request, defaultdict[str, list[CorpusFile]](list)
    if request.files:
        uploads = registry.store.fetch_checked(upload_key(job.id), scratch)
        for number, (part, name) in enumerate(job.uploaded()):
            files[part].append(CorpusFile(uploads / str(number), name))
    for part, uris in {"corpus": request.uris, **request.log_uris}.items():
        files[part] += registry.corpora.copy(uris, scratch / f"{part}-files") if uris else []
    return files


def _train(
    registry: Registry, job: Job, files: dict[str, list[CorpusFile]], scratch: Path, progress: Progress
) -> UnindexedModel:
    base = registry.open_version(job.request.base).stored if job.request.base else None
    options = continuing_options(Options(**job.request.options), base)
    registry.settings.check_teacher(options.teacher)
    reader = Reader(ReadOptions(**job.request.reading), registry.limits, progress)
    logs = Logs.read(files["queries"], files["clicks"], reader, files["corpus"])
    checkpoints = JobCheckpoints(registry, job, scratch)
    learned = learn(reader, reader.files(files["corpus"]), options, scratch, base, checkpoints, logs)
    learned.origin["base"] = job.request.base
    return learned
