"""Everything that the API and the workers share, opened from the settings."""

from pathlib import Path

from nearword.model.queries import Model
from nearword.registry.attachments import Attachments
from nearword.registry.corpora import Corpora
from nearword.registry.database import Database
from nearword.registry.jobs import Jobs
from nearword.registry.s3 import BucketStore
from nearword.registry.settings import Settings
from nearword.registry.store import FolderStore, Store
from nearword.registry.uploads import Uploads
from nearword.registry.versions import Versions
from nearword.registry.workers import Workers


class Registry:
    def __init__(self, settings: Settings) -> None:
        data_dir = settings.data_dir.resolve()
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings, self.limits = settings, settings.limits
        self.database = Database(settings.database_url or f"sqlite:///{data_dir / 'nearword.db'}")
        self.store = _open_store(settings, data_dir)
        self.corpora = Corpora(settings.corpus_prefixes, self.store, self.limits.upload_bytes)
        self.uploads = Uploads(self.database, settings.abandoned_seconds)
        self.jobs = Jobs(self.database, settings.lease_seconds, self.limits.queued_jobs)
        self.workers = Workers(self.database, settings.lease_seconds)
        self.versions = Versions(self.database, settings.keep_versions)
        self.evaluation_sets = Attachments(self.database, "evaluation")

    def open_model(self, location: str) -> Model:
        return Model.open(self.store.fetch(location), self.limits)


def _open_store(settings: Settings, data_dir: Path) -> Store:
    url, free_bytes = settings.storage_url, settings.limits.free_disk_bytes
    if url and url.startswith("s3://"):
        return BucketStore(url, data_dir, free_bytes, settings.abandoned_seconds)
    return FolderStore(Path(url.removeprefix("file://")) if url else data_dir, free_bytes)
