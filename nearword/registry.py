"""Everything that the API and the workers share, opened from the settings."""

from pathlib import Path

from tenacity import Retrying

from nearword.db.database import Database
from nearword.db.jobs import Jobs
from nearword.db.model_data import ModelData
from nearword.db.names import parse_reference
from nearword.db.uploads import Uploads
from nearword.db.versions import Versions
from nearword.db.workers import Workers
from nearword.errors import InvalidInput, NotFound, Unavailable
from nearword.lookups import Model
from nearword.model.folder import unneeded
from nearword.outages import NO_RETRIES
from nearword.settings import Settings
from nearword.storage.corpora import Corpora
from nearword.storage.local import FolderStore
from nearword.storage.s3 import BucketStore
from nearword.storage.store import Store

DATABASE_FILE = "nearword.db"


class Registry:
    def __init__(self, settings: Settings, retries: Retrying = NO_RETRIES) -> None:
        """`retries` says what becomes of a call during an outage of the database or the storage."""
        data_dir = settings.data_dir.resolve()
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings, self.limits = settings, settings.limits
        self.database = Database(settings.database_url or data_dir / DATABASE_FILE, retries)
        self.store = _open_store(settings, data_dir, retries)
        self.corpora = Corpora(settings.corpus_prefixes, self.store, self.limits.upload_bytes, retries)
        self.uploads = Uploads(self.database, settings.abandoned_seconds)
        self.jobs = Jobs(self.database, settings.lease_seconds, self.limits.queued_jobs)
        self.workers = Workers(self.database, settings.lease_seconds)
        self.versions = Versions(self.database, settings.keep_versions)
        self.evaluation_sets = ModelData(self.database, "evaluation")
        self.lists = ModelData(self.database, "synonyms")  # the stored name of every list, so it stays

    @classmethod
    def existing(cls, settings: Settings) -> "Registry":
        """Refuses a data folder in which no service has run."""
        if not (settings.database_url or (settings.data_dir / DATABASE_FILE).exists()):
            raise NotFound("unknown_model", f"No service has kept its data in {settings.data_dir.resolve()}.")
        return cls(settings)

    def open_version(self, reference: str, training: bool = True) -> Model:
        """`NAME` or `NAME@VERSION`, under the model's lists."""
        name, _, location = self.versions.catalog().locate(parse_reference(reference))
        return self.open_model(location, training).with_lists(self.lists.of(name))

    def open_model(self, location: str, training: bool = True) -> Model:
        """Without `training`, the tables that only `base` needs are not fetched, checked or mapped."""
        try:
            return self._open(location, training)
        except Unavailable as error:
            if error.code != "damaged_model" or not self.store.drop_copy(location):
                raise
        return self._open(location, training)

    def _open(self, location: str, training: bool) -> Model:
        folder = self.store.fetch(location, without=unneeded(training))
        try:
            return Model.open(folder, self.limits, training)
        except InvalidInput as error:  # it is not the caller's input
            raise Unavailable(error.code, error.detail) from None
        except (KeyError, TypeError, ValueError) as error:  # earlier releases' manifests have no checksum
            raise Unavailable("damaged_model", f"The manifest of {location} is damaged.") from error


def _open_store(settings: Settings, data_dir: Path, retries: Retrying) -> Store:
    url, free_bytes = settings.storage_url, settings.limits.free_disk_bytes
    if url and url.startswith("s3://"):
        return BucketStore(url, data_dir, free_bytes, settings.abandoned_seconds, retries)
    return FolderStore(Path(url.removeprefix("file://")) if url else data_dir, free_bytes)
