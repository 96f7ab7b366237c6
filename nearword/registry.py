"""Everything that the API and the workers share, opened from the settings."""

from pathlib import Path

from tenacity import Retrying

from nearword.db.database import Database
from nearword.db.jobs import Jobs
from nearword.db.model_data import ModelData
from nearword.db.uploads import Uploads
from nearword.db.versions import Versions
from nearword.db.workers import Workers
from nearword.lookups import Model
from nearword.outages import NO_RETRIES
from nearword.settings import Settings
from nearword.storage.corpora import Corpora
from nearword.storage.local import FolderStore
from nearword.storage.s3 import BucketStore
from nearword.storage.store import Store


class Registry:
    def __init__(self, settings: Settings, retries: Retrying = NO_RETRIES) -> None:
        """`retries` says what becomes of a call during an outage of the database or the storage."""
        data_dir = settings.data_dir.resolve()
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings, self.limits = settings, settings.limits
        self.database = Database(settings.database_url or f"sqlite:///{data_dir / 'nearword.db'}", retries)
        self.store = _open_store(settings, data_dir, retries)
        self.corpora = Corpora(settings.corpus_prefixes, self.store, self.limits.upload_bytes, retries)
        self.uploads = Uploads(self.database, settings.abandoned_seconds)
        self.jobs = Jobs(self.database, settings.lease_seconds, self.limits.queued_jobs)
        self.workers = Workers(self.database, settings.lease_seconds)
        self.versions = Versions(self.database, settings.keep_versions)
        self.evaluation_sets = ModelData(self.database, "evaluation")

    def open_model(self, location: str) -> Model:
        return Model.open(self.store.fetch(location), self.limits)


def _open_store(settings: Settings, data_dir: Path, retries: Retrying) -> Store:
    url, free_bytes = settings.storage_url, settings.limits.free_disk_bytes
    if url and url.startswith("s3://"):
        return BucketStore(url, data_dir, free_bytes, settings.abandoned_seconds, retries)
    return FolderStore(Path(url.removeprefix("file://")) if url else data_dir, free_bytes)
